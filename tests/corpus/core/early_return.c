// A callee that returns before its loops, from inside two of them, or after both.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

__attribute__((noinline)) static double first_above(const double *x, int n, double limit)
{
    if (limit < 1)
        return limit * x[0];
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            sum += x[i] * x[j];
            if (sum > limit)
                return sum * x[j];
        }
    return sqrt(sum);
}

static double searches(const double *x, int n)
{
    return first_above(x, n, 0.5 * x[1]) + first_above(x, n, 7.5) * first_above(x, n, 1000);
}

static volatile int count = N;
static double primal(double *x)
{
    return searches(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 14);
    __enzyme_autodiff((void *)searches, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
