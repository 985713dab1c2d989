// Wave energy at a gauge in a channel, by finite volumes, from the first depths and the bed.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static int cells, steps;

static double gauge_energy(const double *x, int n, int count)
{
    const double gravity = 9.81, ratio = 0.1, *bed = x + n;
    double *depth = malloc(n * sizeof *depth), *flow = calloc(n, sizeof *flow);
    double *mass = malloc(n * sizeof *mass), *momentum = malloc(n * sizeof *momentum);
    double energy = 0;
    for (int i = 0; i < n; i++)
        depth[i] = x[i];
    for (int step = 0; step < count; step++) {
        for (int i = 0; i + 1 < n; i++) {
            double h0 = depth[i], h1 = depth[i + 1], q0 = flow[i], q1 = flow[i + 1];
            double speed = sqrt(gravity * (h0 + h1) / 2);
            mass[i] = (q0 + q1 - speed * (h1 - h0)) / 2;
            momentum[i] = (q0 * q0 / h0 + q1 * q1 / h1 + gravity * (h0 * h0 + h1 * h1) / 2 -
                           speed * (q1 - q0)) /
                          2;
        }
        for (int i = 1; i + 1 < n; i++) {
            flow[i] -= ratio * (momentum[i] - momentum[i - 1] +
                                gravity * depth[i] * (bed[i + 1] - bed[i - 1]) / 2);
            depth[i] -= ratio * (mass[i] - mass[i - 1]);
        }
        energy += flow[n / 3] * flow[n / 3];
    }
    free(depth);
    free(flow);
    free(mass);
    free(momentum);
    return energy;
}

size_t bench_setup(int large)
{
    cells = large ? 1500 : 64;
    steps = large ? 1200 : 80;
    return 2 * cells;
}

void bench_input(double *x)
{
    for (int i = 0; i < cells; i++) {
        x[i] = 1 + 0.3 * cos(5.0 * i / cells) + bench_random(0, 0.02);
        x[cells + i] = bench_random(0, 0.02);
    }
}

double bench_primal(const double *x)
{
    return gauge_energy(x, cells, steps);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(gauge_energy, enzyme_dup, x, dx, enzyme_const, cells, enzyme_const, steps);
}
