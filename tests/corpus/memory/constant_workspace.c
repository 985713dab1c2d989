// Active values pass through a scratch argument marked enzyme_const: the gradient is still the
// function's.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static double with_workspace(const double *x, double *workspace, int n)
{
    for (int i = 0; i < n; i++)
        workspace[i] = sin(x[i]);
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += workspace[i] * workspace[n - 1 - i] * x[i];
    return sum;
}

static volatile int count = N;

static double primal(double *x)
{
    double workspace[N];
    return with_workspace(x, workspace, count);
}

int main(void)
{
    double x[N], dx[N] = {0}, workspace[N] = {0};
    check_fill(x, N, 0.5, 1.5, 34);
    __enzyme_autodiff((void *)with_workspace, enzyme_dup, x, dx, enzyme_const, workspace,
                      enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
