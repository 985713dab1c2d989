// memcpy of a run-time length, into a buffer and then back over part of the input.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 10 };

static double spliced(double *x, int n)
{
    double saved[N], sum = 0;
    memcpy(saved, x, n * sizeof *x);
    for (int i = 0; i < n; i++)
        saved[i] *= sin(x[n - 1 - i]);
    memcpy(x + 1, saved + n / 2, n / 2 * sizeof *x);
    for (int i = 0; i < n; i++)
        sum += (i + 1) * x[i] * saved[i];
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return spliced(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 39);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)spliced, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
