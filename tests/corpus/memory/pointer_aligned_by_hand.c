// A heap pointer is rounded up to 64 bytes as an integer, so the padding differs from block to
// block.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

static double padded(const double *x, int n)
{
    char *block = malloc(n * sizeof(double) + 63);
    double *values = (double *)(((uintptr_t)block + 63) & ~(uintptr_t)63), sum = 0;
    for (int i = 0; i < n; i++)
        values[i] = sin(x[i]) * x[i];
    for (int i = 1; i < n; i++)
        sum += values[i] * values[i - 1];
    free(block);
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return padded(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 83);
    __enzyme_autodiff((void *)padded, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
