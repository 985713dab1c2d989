// Sweeps over a graph whose edges are random, so that no analysis can tell who reads what.
#include "field.h"

#include <string.h>

enum { DEGREE = 24, SWEEPS = 4 };

static int *starts, *neighbours;

static void make_problem(void)
{
    inputs = size = 20000;
    starts = calloc(size + 1, sizeof *starts);
    neighbours = malloc(sizeof *neighbours * size * 2 * DEGREE);
    for (int i = 0; i < size; i++)
        starts[i + 1] = starts[i] + (int)bench_random(1, 2 * DEGREE);
    for (int k = 0; k < starts[size]; k++)
        neighbours[k] = (int)bench_random(0, size);
}

static double loss(const double *x, int n)
{
    size_t bytes = n * sizeof *x;
    double *u = memcpy(malloc(bytes), x, bytes), *next = malloc(bytes);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            double sum = 0;
            for (int k = starts[i]; k < starts[i + 1]; k++)
                sum += u[neighbours[k]];
            next[i] = sum / DEGREE / (1 + u[i] * u[i]);
        }
        double *old = u;
        u = next;
        next = old;
    }
    free(next);
    return sum_and_free(u, n);
}
