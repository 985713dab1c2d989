// A dynamic schedule over uneven work: which thread ran an iteration cannot be worked out
// afterwards.
// FLAGS: -fopenmp
#include "check.h"
#include <omp.h>

void __enzyme_autodiff(void *, ...);

enum { N = 503 };
static volatile int count = N;

static void iterate(double *x, int n)
{
#pragma omp parallel for schedule(dynamic, 3)
    for (int i = 0; i < n; i++)
        for (int round = 0; round < i % 17; round++)
            x[i] = sin(x[i]);
}

int main(void)
{
    static double x[N], work[N], dx[N];
    omp_set_num_threads(4);
    check_fill(x, N, -1, 1, 1);
    memcpy(work, x, sizeof x);
    for (int i = 0; i < N; i++)
        dx[i] = 1;
    __enzyme_autodiff((void *)iterate, enzyme_dup, work, dx, enzyme_const, count);
    for (int i = 0; i < N; i++) {
        double value = x[i], slope = 1;
        for (int round = 0; round < i % 17; round++) {
            slope *= cos(value);
            value = sin(value);
        }
        check_close("dx", dx[i], slope, 1e-12);
    }
    return 0;
}
