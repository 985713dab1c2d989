// A pointer is, at run time, either the enzyme_dup array or the enzyme_const one, which must stay
// intact.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

__attribute__((noinline)) static double squares(const double *v, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += v[i] * v[i];
    return sum;
}

static double alternate(const double *x, const double *defaults, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * squares(i % 3 ? x : defaults, i + 1);
    return sum;
}

static volatile int count = N;
static double defaults[N];
static double primal(double *x)
{
    return alternate(x, defaults, count);
}

int main(void)
{
    double x[N], dx[N] = {0}, before[N];
    check_fill(x, N, 0.5, 1.5, 32);
    check_fill(defaults, N, 0.5, 1.5, 33);
    memcpy(before, defaults, sizeof before);
    __enzyme_autodiff((void *)alternate, enzyme_dup, x, dx, enzyme_const, defaults, enzyme_const,
                      count);
    for (int i = 0; i < N; i++)
        check_close("constant array", defaults[i], before[i], 0);
    check_gradient(primal, x, dx, N);
    return 0;
}
