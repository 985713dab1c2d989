// Divide-and-conquer recursion that overwrites an element between its two calls.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 11 };

static double fold(double *x, int n)
{
    if (n == 1)
        return x[0] * x[0];
    int half = n / 2;
    double left = fold(x, half);
    x[half] = x[half] * cos(left) + x[0];
    double right = fold(x + half, n - half);
    return left * sin(right) + 0.5 * right;
}

static volatile int count = N;
static double primal(double *x)
{
    return fold(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 83);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)fold, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
