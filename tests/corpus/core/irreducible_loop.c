// A cycle of gotos with two entries, so that neither block dominates the other.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

__attribute__((noinline)) static double zigzag(const double *x, int n, int start)
{
    double value = x[start];
    int i = start;
    if (start & 1)
        goto zag;
zig:
    value = value * x[i] + 0.25;
    if (++i == n)
        return value;
zag:
    value = sin(value) + x[i] * x[i];
    if (++i < n)
        goto zig;
    return 2 * value;
}

static double both_entries(const double *x, int n)
{
    return zigzag(x, n, n / 4) * zigzag(x, n, n / 3);
}

static volatile int count = N;
static double primal(double *x)
{
    return both_entries(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 82);
    __enzyme_autodiff((void *)both_entries, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
