// Two calls on different constant data add their gradients into one shadow.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static double loss(const double *weights, const double *sample, int n)
{
    double score = 0;
    for (int i = 0; i < n; i++)
        score += weights[i] * sample[i];
    return log(1 + exp(-score));
}

static volatile int count = N;
static double first[N], second[N];
static double primal(double *x)
{
    return loss(x, first, count) + loss(x, second, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -1, 1, 11);
    check_fill(first, N, -1, 1, 12);
    check_fill(second, N, -1, 1, 13);
    __enzyme_autodiff((void *)loss, enzyme_dup, x, dx, enzyme_const, first, enzyme_const, count);
    __enzyme_autodiff((void *)loss, enzyme_dup, x, dx, enzyme_const, second, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
