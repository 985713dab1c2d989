// Squared power mismatch of an alternating-current grid, from the buses' voltages and angles.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

struct line {
    int from, to;
    double conductance, susceptance;
};

struct grid {
    int buses, count;
    struct line *lines;
    double *active_load, *reactive_load;
};

static struct grid network;

static double mismatch(const double *state, const struct grid *g)
{
    const double *voltage = state, *angle = state + g->buses;
    double *p = malloc(g->buses * sizeof *p), *q = malloc(g->buses * sizeof *q), total = 0;
    for (int i = 0; i < g->buses; i++) {
        p[i] = g->active_load[i];
        q[i] = g->reactive_load[i];
    }
    for (int k = 0; k < g->count; k++) {
        int i = g->lines[k].from, j = g->lines[k].to;
        double gk = g->lines[k].conductance, bk = g->lines[k].susceptance;
        double vi = voltage[i], vj = voltage[j];
        double c = vi * vj * cos(angle[i] - angle[j]), s = vi * vj * sin(angle[i] - angle[j]);
        p[i] += gk * (vi * vi - c) - bk * s;
        q[i] -= bk * (vi * vi - c) + gk * s;
        p[j] += gk * (vj * vj - c) + bk * s;
        q[j] -= bk * (vj * vj - c) - gk * s;
    }
    for (int i = 1; i < g->buses; i++) // bus 0 takes up the slack
        total += p[i] * p[i] + q[i] * q[i];
    free(p);
    free(q);
    return total;
}

size_t bench_setup(int large)
{
    int n = network.buses = large ? 70000 : 300;
    network.count = 3 * n / 2;
    network.lines = malloc(network.count * sizeof(struct line));
    network.active_load = malloc(n * sizeof(double));
    network.reactive_load = malloc(n * sizeof(double));
    for (int k = 0; k < network.count; k++) {
        int from = 2 * k / 3, to = (from + (int)bench_random(1, 100)) % n;
        network.lines[k] = (struct line){from, to, bench_random(1, 4), bench_random(-15, -5)};
    }
    for (int i = 0; i < n; i++) {
        network.active_load[i] = bench_random(-1, 1);
        network.reactive_load[i] = bench_random(-0.3, 0.3);
    }
    return 2 * n;
}

void bench_input(double *x)
{
    for (int i = 0; i < network.buses; i++) {
        x[i] = bench_random(0.95, 1.05);
        x[network.buses + i] = bench_random(-0.2, 0.2);
    }
}

double bench_primal(const double *x)
{
    return mismatch(x, &network);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(mismatch, enzyme_dup, x, dx, enzyme_const, &network);
}
