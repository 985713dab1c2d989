// Logarithm of the sum of exponentials of a vector, shifted by its maximum.
#include "bench.h"

#include <math.h>

static size_t count;

static double log_sum_exp(const double *restrict x, size_t n)
{
    double top = x[0], sum = 0;
    for (size_t i = 1; i < n; i++)
        top = fmax(top, x[i]);
    for (size_t i = 0; i < n; i++)
        sum += exp(x[i] - top);
    return top + log(sum);
}

size_t bench_setup(int large)
{
    return count = large ? 800000 : 2500;
}

void bench_input(double *x)
{
    for (size_t i = 0; i < count; i++)
        x[i] = bench_random(-5, 5);
}

double bench_primal(const double *x)
{
    return log_sum_exp(x, count);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(log_sum_exp, enzyme_dup, x, dx, enzyme_const, count);
}
