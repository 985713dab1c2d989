// Data mining: the objective of fuzzy clustering, from the centres.
#include "bench.h"

#include <stdlib.h>

static int count, centres, dimensions;
static double *samples;

static double objective(const double *centre, const double *data, int n, int k, int d)
{
    double total = 0;
    for (int i = 0; i < n; i++) {
        double nearness = 0;
        for (int c = 0; c < k; c++) {
            double square = 0;
            for (int j = 0; j < d; j++) {
                double gap = data[i * d + j] - centre[c * d + j];
                square += gap * gap;
            }
            nearness += 1 / square;
        }
        total += 1 / nearness;
    }
    return total;
}

size_t bench_setup(int large)
{
    count = large ? 10000 : 100;
    centres = large ? 16 : 4;
    dimensions = large ? 16 : 5;
    samples = malloc(count * dimensions * sizeof *samples);
    for (int i = 0; i < count * dimensions; i++)
        samples[i] = bench_random(-1, 1);
    return centres * dimensions;
}

void bench_input(double *x)
{
    for (int i = 0; i < centres * dimensions; i++)
        x[i] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    return objective(x, samples, count, centres, dimensions);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(objective, enzyme_dup, x, dx, enzyme_const, samples, enzyme_const, count,
                  enzyme_const, centres, enzyme_const, dimensions);
}
