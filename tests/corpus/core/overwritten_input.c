// An in-place update: the reverse sweep needs values that the forward sweep has overwritten.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

static double smooth(double *x, int n)
{
    for (int round = 0; round < 3; round++)
        for (int i = 1; i < n; i++)
            x[i] = sin(x[i]) * x[i - 1] + 0.5 * x[i];
    return x[n - 1] * x[n / 2];
}

static volatile int count = N;
static double primal(double *x)
{
    return smooth(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 1);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)smooth, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
