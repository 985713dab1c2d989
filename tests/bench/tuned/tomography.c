// Poisson log-likelihood of detector counts, through a sparse projection matrix, from an image.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

struct projector {
    int rays, *start, *voxel;
    double *length, *counts;
};

static int voxels;
static struct projector scanner;

static double log_likelihood(const double *activity, const struct projector *p)
{
    double total = 0;
    for (int r = 0; r < p->rays; r++) {
        double expected = 0.1;
        for (int k = p->start[r]; k < p->start[r + 1]; k++)
            expected += p->length[k] * activity[p->voxel[k]];
        total += p->counts[r] * log(expected) - expected;
    }
    return total;
}

size_t bench_setup(int large)
{
    int side = large ? 200 : 20, rays = 2 * side * side, longest = side / 4 + 8, used = 0;
    voxels = side * side;
    scanner.rays = rays;
    scanner.start = calloc(rays + 1, sizeof(int));
    scanner.voxel = malloc(rays * longest * sizeof(int));
    scanner.length = malloc(rays * longest * sizeof(double));
    scanner.counts = malloc(rays * sizeof(double));
    for (int r = 0; r < rays; r++) {
        int crossed = (int)bench_random(4, longest), slope = (int)bench_random(-1, 3);
        for (int k = 0; k < crossed; k++, used++) {
            scanner.voxel[used] = (r / 2 + k * (1 + slope * side)) % voxels;
            scanner.length[used] = bench_random(0.2, 1.4);
        }
        scanner.start[r + 1] = used;
        scanner.counts[r] = floor(bench_random(0, 2 * crossed));
    }
    return voxels;
}

void bench_input(double *x)
{
    for (int i = 0; i < voxels; i++)
        x[i] = bench_random(0.5, 1.5);
}

double bench_primal(const double *x)
{
    return log_likelihood(x, &scanner);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(log_likelihood, enzyme_dup, x, dx, enzyme_const, &scanner);
}
