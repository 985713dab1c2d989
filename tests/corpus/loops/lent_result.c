// A running result in a variable of the caller's, which is sometimes an input as well.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

static void accumulate(const double *x, int n, double *result)
{
    for (int i = 0; i < n; i++)
        *result += sin(x[i]) * x[0];
}

static volatile int count = N;

static double apart(double *x)
{
    double result = 0;
    accumulate(x, count, &result);
    return result;
}

static double together(double *x)
{
    accumulate(x, count, x);
    return x[0];
}

int main(void)
{
    double x[N], copy[N], dx[N] = {0}, d_copy[N] = {1}, result = 0, seed = 1;
    check_fill(x, N, 0.1, 1, 2);
    __enzyme_autodiff((void *)accumulate, enzyme_dup, x, dx, enzyme_const, count, enzyme_dup,
                      &result, &seed);
    check_gradient(apart, x, dx, N);
    memcpy(copy, x, sizeof x);
    __enzyme_autodiff((void *)accumulate, enzyme_dup, copy, d_copy, enzyme_const, count, enzyme_dup,
                      copy, d_copy);
    check_gradient(together, x, d_copy, N);
    return 0;
}
