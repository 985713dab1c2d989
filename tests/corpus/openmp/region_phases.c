// One parallel region in phases: partial sums joined under critical, a barrier, a single, then a
// shared loop.
// FLAGS: -fopenmp
#include "check.h"
#include <omp.h>

void __enzyme_autodiff(void *, ...);

enum { N = 203 };
static volatile int count = N;

static void normalise(double *x, int n)
{
    double sum = 0, scale;
#pragma omp parallel
    {
        double mine = 0;
        for (int i = omp_get_thread_num(); i < n; i += omp_get_num_threads())
            mine += x[i] * x[i];
#pragma omp critical
        sum += mine;
#pragma omp barrier
#pragma omp single
        scale = 1 / sqrt(sum);
#pragma omp for
        for (int i = 0; i < n; i++)
            x[i] *= scale;
    }
}

int main(void)
{
    double x[N], work[N], seed[N], dx[N], sum = 0, along = 0;
    omp_set_num_threads(4);
    check_fill(x, N, -1, 1, 1);
    check_fill(seed, N, 1, 2, 2);
    memcpy(work, x, sizeof x);
    memcpy(dx, seed, sizeof seed);
    __enzyme_autodiff((void *)normalise, enzyme_dup, work, dx, enzyme_const, count);
    for (int i = 0; i < N; i++) {
        sum += x[i] * x[i];
        along += x[i] * seed[i];
    }
    for (int i = 0; i < N; i++)
        check_close("dx", dx[i], (seed[i] - x[i] * along / sum) / sqrt(sum), 1e-9);
    return 0;
}
