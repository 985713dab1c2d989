// Active buffers from posix_memalign, which returns through a pointer, and from aligned_alloc.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 16 };

static double aligned(const double *x, int n)
{
    void *block;
    if (posix_memalign(&block, 64, n * sizeof(double)))
        abort();
    double *a = __builtin_assume_aligned(block, 64), *b = aligned_alloc(64, n * sizeof *b);
    for (int i = 0; i < n; i++)
        a[i] = x[i] * x[i];
    for (int i = 0; i < n; i++)
        b[i] = a[i] * a[n - 1 - i] + x[i];
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += b[i] * b[i];
    free(a);
    free(b);
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return aligned(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 2);
    __enzyme_autodiff((void *)aligned, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
