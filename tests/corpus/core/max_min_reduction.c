// Maximum and minimum reductions, by comparison and by fmin, over enough values to be vectorised.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 37 };

static double spread(const double *x, int n)
{
    double high = x[0], low = 1e30, sum = 0;
    for (int i = 1; i < n; i++)
        if (x[i] > high)
            high = x[i];
    for (int i = 0; i < n; i++)
        low = fmin(low, x[i]);
    for (int i = 0; i < n; i++)
        sum += exp(x[i] - high);
    return log(sum) + high * low;
}

static volatile int count = N;
static double primal(double *x)
{
    return spread(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -2, 2, 30);
    __enzyme_autodiff((void *)spread, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
