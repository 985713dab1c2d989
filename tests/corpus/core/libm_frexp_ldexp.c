// A long product kept as mantissa and exponent by frexp, and put together by ldexp.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

static double scaled_product(const double *x, int n)
{
    double mantissa = 1;
    int exponent = 0;
    for (int i = 0; i < n; i++) {
        int shift;
        mantissa = frexp(mantissa * x[i], &shift);
        exponent += shift;
    }
    return ldexp(mantissa, exponent - 2 * n);
}

static volatile int count = N;
static double primal(double *x)
{
    return scaled_product(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.1, 9, 6);
    __enzyme_autodiff((void *)scaled_product, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
