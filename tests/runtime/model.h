/* A function whose tape has every kind of record: counted and open loops, calls and shadows. */
#include "check.h"

double __enzyme_autodiff(void *, ...);

static double halve(double value, int depth)
{
    return depth ? sin(halve(value, depth - 1)) * value : value;
}

static double model(const double *x, long n)
{
    double *y = (double *)malloc(2 * sizeof *y), value = x[0];
    y[0] = y[1] = x[1];
    for (long i = 0; i < n; i++) {
        y[i % 2] = cos(y[i % 2] * value);
        while (value > 0.3)
            value *= y[0];
        value = halve(value + 0.5, (int)(i % 3));
    }
    value += y[0];
    free(y);
    return value;
}

static void gradient(const double *x, double *dx, long n)
{
    dx[0] = dx[1] = 0;
    __enzyme_autodiff((void *)model, x, dx, n);
}
