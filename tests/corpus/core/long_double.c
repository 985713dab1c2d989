// Values widened to long double, kept in memory at that width, and narrowed again.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static double extended(const double *x, int n)
{
    long double partial[N + 1];
    partial[0] = 1;
    for (int i = 0; i < n; i++)
        partial[i + 1] = sinl(partial[i] * x[i]) + sqrtl(x[i]) / (1 + partial[i] * partial[i]);
    return (double)(partial[n] * expl(partial[n / 2]));
}

static volatile int count = N;
static double primal(double *x)
{
    return extended(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 12);
    __enzyme_autodiff((void *)extended, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
