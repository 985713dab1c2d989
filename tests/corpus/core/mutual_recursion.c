// Two functions that call each other, to a depth set by the size and by the values.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

static double fall(const double *x, int n, double carried);

__attribute__((noinline)) static double rise(const double *x, int n)
{
    if (n <= 0)
        return 1;
    return x[0] * fall(x + 1, n - 1, sin(x[0])) + 0.1;
}

__attribute__((noinline)) static double fall(const double *x, int n, double carried)
{
    if (n <= 0)
        return carried;
    if (x[0] > 1)
        return fall(x + 1, n - 1, carried * x[0]);
    return carried + cos(x[0] * rise(x + 1, n - 1));
}

static volatile int count = N;
static double primal(double *x)
{
    return rise(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 68);
    __enzyme_autodiff((void *)rise, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
