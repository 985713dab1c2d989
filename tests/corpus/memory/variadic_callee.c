// Active doubles passed to a variadic function, few enough for registers and enough to spill to the
// stack.
#include "check.h"

#include <stdarg.h>

void __enzyme_autodiff(void *, ...);

enum { N = 10 };

static double horner(double t, int terms, ...)
{
    va_list coefficients;
    va_start(coefficients, terms);
    double value = 0;
    for (int i = 0; i < terms; i++)
        value = value * t + va_arg(coefficients, double);
    va_end(coefficients);
    return value;
}

static double polynomials(const double *x, int n)
{
    double few = horner(x[0], n / 3, x[1], 2.0, x[2] * x[3]);
    return horner(sin(few), n, x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], few * x[9]);
}

static volatile int count = N;
static double primal(double *x)
{
    return polynomials(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 28);
    __enzyme_autodiff((void *)polynomials, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
