// The hyperbolic functions and their inverses.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double hyperbolic(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i + 1 < n; i++) {
        double a = x[i], b = x[i + 1];
        sum += sinh(a) * cosh(b) + tanh(2 * a + b) + asinh(3 * a) * acosh(2 + b) + atanh(a) * b;
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return hyperbolic(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -0.8, 0.8, 54);
    __enzyme_autodiff((void *)hyperbolic, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
