// Soft dynamic-time-warping distance between a series and a template, by dynamic programming.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static int length;
static double *pattern;

static double soft_minimum(double a, double b, double c)
{
    double least = fmin(a, fmin(b, c));
    return least - log(exp(least - a) + exp(least - b) + exp(least - c));
}

static double distance(const double *series, const double *other, int n)
{
    int stride = n + 1;
    double *cost = malloc(stride * stride * sizeof *cost);
    for (int i = 0; i <= n; i++)
        cost[i] = cost[i * stride] = 5.0 * i;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++) {
            double gap = series[i - 1] - other[j - 1], *here = cost + i * stride + j;
            *here = gap * gap + soft_minimum(here[-1], here[-stride], here[-stride - 1]);
        }
    double result = cost[n * stride + n];
    free(cost);
    return result;
}

size_t bench_setup(int large)
{
    length = large ? 400 : 32;
    pattern = malloc(length * sizeof *pattern);
    for (int i = 0; i < length; i++)
        pattern[i] = bench_random(-1, 1);
    return length;
}

void bench_input(double *x)
{
    for (int i = 0; i < length; i++)
        x[i] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    return distance(x, pattern, length);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(distance, enzyme_dup, x, dx, enzyme_const, pattern, enzyme_const, length);
}
