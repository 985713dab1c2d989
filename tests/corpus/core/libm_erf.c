// erf and erfc, in a probit likelihood.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

static double probit(const double *x, int n)
{
    double sum = 0;
    for (int i = 1; i < n; i++)
        sum += log(0.5 * erfc(-x[0] * x[i] / sqrt(2))) + erf(x[i]) * x[i - 1];
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return probit(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -1.5, 1.5, 18);
    __enzyme_autodiff((void *)probit, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
