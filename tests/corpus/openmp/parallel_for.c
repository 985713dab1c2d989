// A parallel loop updates each element in place; the count is not a multiple of the threads.
// FLAGS: -fopenmp
#include "check.h"
#include <omp.h>

void __enzyme_autodiff(void *, ...);

enum { N = 1003 };
static volatile int count = N;

static void squash(double *x, int n)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        x[i] = x[i] * sin(x[i]);
}

int main(void)
{
    static double x[N], work[N], seed[N], dx[N];
    omp_set_num_threads(4);
    check_fill(x, N, -1, 1, 1);
    check_fill(seed, N, 1, 2, 2);
    memcpy(work, x, sizeof x);
    memcpy(dx, seed, sizeof seed);
    __enzyme_autodiff((void *)squash, enzyme_dup, work, dx, enzyme_const, count);
    for (int i = 0; i < N; i++)
        check_close("dx", dx[i], seed[i] * (sin(x[i]) + x[i] * cos(x[i])), 1e-12);
    return 0;
}
