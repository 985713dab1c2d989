// Time steps of a five-point stencil: neighbouring threads add to the same rows.
#include "field.h"

#include <string.h>

static void make_problem(void)
{
    size = 192;
    inputs = size * size;
}

static double loss(const double *x, int n)
{
    size_t bytes = sizeof *x * n * n;
    double *u = memcpy(malloc(bytes), x, bytes), *next = memcpy(malloc(bytes), x, bytes);
    for (int t = 0; t < n / 16; t++) {
#pragma omp parallel for
        for (int j = 1; j < n - 1; j++)
            for (int i = 1; i < n - 1; i++) {
                double c = u[j * n + i], around = u[j * n + i - 1] + u[j * n + i + 1] +
                                                  u[(j - 1) * n + i] + u[(j + 1) * n + i];
                next[j * n + i] = c + 0.2 * (around - 4 * c) + 0.01 * c * (1 - c * c);
            }
        double *old = u;
        u = next;
        next = old;
    }
    free(next);
    return sum_and_free(u, n * n);
}
