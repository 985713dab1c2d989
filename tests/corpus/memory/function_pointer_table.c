// Indirect calls through a constant table that mixes local functions with one from libm.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double square(double v)
{
    return v * v;
}
static double soften(double v)
{
    return v / sqrt(1 + v * v);
}
static double (*const activations[3])(double) = {square, soften, sin};

static double dispatched(const double *x, int n)
{
    double value = 0.3;
    for (int i = 0; i < n; i++)
        value += 0.5 * activations[i % 3](x[i] - 0.1 * value);
    return value;
}

static volatile int count = N;
static double primal(double *x)
{
    return dispatched(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 12);
    __enzyme_autodiff((void *)dispatched, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
