// The gradient of a gradient through a block that is aligned by hand, as Eigen's are with AVX.
#include "both_modes.h"

enum { N = 6 };

static volatile int count = N;

static double folded(double *x)
{
    long n = count;
    void *start = malloc(n * sizeof *x + 64);
    void **block = (void **)(((uintptr_t)start & ~(uintptr_t)63) + 64);
    block[-1] = start;
    double *v = (double *)block, sum = 0;
    for (long i = 0; i < n; i++)
        v[i] = sin(x[i]);
    for (long i = 0; i < n; i++)
        sum += v[i] * v[n - 1 - i] * v[i / 2];
    free(block[-1]);
    return sum;
}

static double slopes(double *x)
{
    double dx[N] = {0};
    __enzyme_autodiff((void *)folded, x, dx);
    return dx[0] * dx[2];
}

int main(void)
{
    double x[N];
    check_fill(x, N, -1, 1, 2);
    CHECK_BOTH_MODES(slopes, x, N);
    return 0;
}
