// A write-only enzyme_dupnoneed output: its values may be skipped, but its shadow still supplies
// the seed.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

static void residuals(const double *x, double *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = sin(x[i]) * x[i / 2] - 1;
}

static volatile int count = N;
static double seed[N];

static double primal(double *x)
{
    double y[N], sum = 0;
    residuals(x, y, count);
    for (int i = 0; i < N; i++)
        sum += seed[i] * y[i];
    return sum;
}

int main(void)
{
    double x[N], dx[N] = {0}, y[N] = {0}, dy[N];
    check_fill(x, N, 0.5, 1.5, 9);
    check_fill(seed, N, -1, 1, 10);
    memcpy(dy, seed, sizeof dy);
    __enzyme_autodiff((void *)residuals, enzyme_dup, x, dx, enzyme_dupnoneed, y, dy, enzyme_const,
                      count);
    check_gradient(primal, x, dx, N);
    return 0;
}
