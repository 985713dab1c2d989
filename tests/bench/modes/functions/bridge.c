// Structures: the deflection of a beam on springs, by elimination, from its sections' depths.
#include "bench.h"

#include <stdlib.h>

static int sections, loads;

static double deflection(const double *depth, int n, int cases)
{
    double *upper = malloc(n * sizeof *upper), *sag = malloc(n * sizeof *sag), total = 0;
    for (int load = 0; load < cases; load++) {
        upper[0] = sag[0] = 0;
        for (int i = 1; i < n; i++) {
            double left = depth[i - 1] * depth[i - 1] * depth[i - 1];
            double right = depth[i] * depth[i] * depth[i];
            double pivot = left + right + 0.01 * (1 + load) - left * upper[i - 1];
            upper[i] = right / pivot;
            sag[i] = ((i % cases == load) + left * sag[i - 1]) / pivot;
        }
        for (int i = n - 2; i > 0; i--) {
            sag[i] += upper[i] * sag[i + 1];
            total += sag[i] * sag[i];
        }
    }
    free(upper);
    free(sag);
    return total / n;
}

size_t bench_setup(int large)
{
    sections = large ? 5000 : 100;
    loads = large ? 40 : 6;
    return sections;
}

void bench_input(double *x)
{
    for (int i = 0; i < sections; i++)
        x[i] = bench_random(0.8, 1.2);
}

double bench_primal(const double *x)
{
    return deflection(x, sections, loads);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(deflection, enzyme_dup, x, dx, enzyme_const, sections, enzyme_const, loads);
}
