// Neuroscience: the activity of a network of firing rates, from its synapses.
#include "bench.h"

#include <cmath>
#include <vector>

static int cells, steps;

static double activity(const double *synapse, int n, int count)
{
    std::vector<double> potential(n, 0.1), rate(n);
    double total = 0;
    for (int step = 0; step < count; step++) {
        for (int i = 0; i < n; i++)
            rate[i] = potential[i] / std::sqrt(1 + potential[i] * potential[i]);
        for (int i = 0; i < n; i++) {
            double input = (i + step) % 7 == 0;
            for (int j = 0; j < n; j++)
                input += synapse[i * n + j] * rate[j];
            potential[i] += 0.1 * (input - potential[i]);
        }
        total += rate[0] * rate[n - 1];
    }
    return total;
}

size_t bench_setup(int large)
{
    cells = large ? 100 : 12;
    steps = large ? 400 : 50;
    return cells * cells;
}

void bench_input(double *x)
{
    for (int i = 0; i < cells * cells; i++)
        x[i] = bench_random(-1, 1) / cells;
}

double bench_primal(const double *x)
{
    return activity(x, cells, steps);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(activity, enzyme_dup, x, dx, enzyme_const, cells, enzyme_const, steps);
}
