// Sum of the determinants of a few square matrices, by recursive expansion in minors along the
// first row.
#include "bench.h"

#include <stdlib.h>

static int order, matrices;

// `work` has room for one minor of each smaller order.
static double expand(const double *a, int n, double *work)
{
    if (n == 1)
        return a[0];
    if (n == 2)
        return a[0] * a[3] - a[1] * a[2];
    int m = n - 1;
    double total = 0, sign = 1;
    for (int column = 0; column < n; column++) {
        for (int i = 0; i < m; i++)
            for (int j = 0; j < m; j++)
                work[i * m + j] = a[(i + 1) * n + j + (j >= column)];
        total += sign * a[column] * expand(work, m, work + m * m);
        sign = -sign;
    }
    return total;
}

static double determinants(const double *a, int n, int count)
{
    double *work = malloc((n - 1) * n * (2 * n - 1) / 6 * sizeof *work), total = 0;
    for (int k = 0; k < count; k++)
        total += expand(a + k * n * n, n, work);
    free(work);
    return total;
}

size_t bench_setup(int large)
{
    order = large ? 9 : 7;
    matrices = large ? 3 : 1;
    return matrices * order * order;
}

void bench_input(double *x)
{
    for (int i = 0; i < matrices * order * order; i++)
        x[i] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    return determinants(x, order, matrices);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(determinants, enzyme_dup, x, dx, enzyme_const, order, enzyme_const, matrices);
}
