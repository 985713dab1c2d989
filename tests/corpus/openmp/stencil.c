// A three-point stencil: the adjoints of neighbouring chunks meet at the chunk edges.
// FLAGS: -fopenmp
#include "check.h"
#include <omp.h>

void __enzyme_autodiff(void *, ...);

enum { N = 1003 };
static volatile int count = N;

static void stencil(const double *x, double *y, int n)
{
#pragma omp parallel for schedule(static, 2)
    for (int i = 1; i < n - 1; i++)
        y[i] = x[i - 1] * x[i + 1] - 2 * x[i];
}

int main(void)
{
    static double x[N], dx[N], y[N], dy[N], want[N];
    omp_set_num_threads(4);
    check_fill(x, N, -1, 1, 1);
    check_fill(dy, N, 1, 2, 2);
    for (int i = 1; i < N - 1; i++) {
        want[i - 1] += dy[i] * x[i + 1];
        want[i] -= 2 * dy[i];
        want[i + 1] += dy[i] * x[i - 1];
    }
    __enzyme_autodiff((void *)stencil, enzyme_dup, x, dx, enzyme_dup, y, dy, enzyme_const, count);
    for (int i = 0; i < N; i++)
        check_close("dx", dx[i], want[i], 1e-9);
    return 0;
}
