// Misfit of a 2-D heat equation with a cubic reaction term after explicit time steps, from its
// initial field.
#include "bench.h"

#include <stdlib.h>
#include <string.h>

static const double DIFFUSION = 0.2, REACTION = 0.01;

static int rows, columns, steps;
static double *observed;

static void step(const double *u, double *next, int ny, int nx)
{
    for (int j = 1; j < ny - 1; j++)
        for (int i = 1; i < nx - 1; i++) {
            int at = j * nx + i;
            double c = u[at], laplacian = u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx] - 4 * c;
            next[at] = c + DIFFUSION * laplacian + REACTION * c * (1 - c * c);
        }
}

// The boundary keeps its initial values.
static double misfit(const double *initial, const double *target, int ny, int nx, int count)
{
    size_t bytes = ny * nx * sizeof(double);
    double *fields = malloc(2 * bytes), *u = fields, *next = fields + ny * nx;
    memcpy(u, initial, bytes);
    memcpy(next, initial, bytes);
    for (int t = 0; t < count; t++) {
        step(u, next, ny, nx);
        double *old = u;
        u = next;
        next = old;
    }
    double total = 0;
    for (int i = 0; i < ny * nx; i++)
        total += (u[i] - target[i]) * (u[i] - target[i]);
    free(fields);
    return total;
}

size_t bench_setup(int large)
{
    rows = large ? 200 : 30;
    columns = large ? 250 : 34;
    steps = large ? 300 : 30;
    observed = malloc(rows * columns * sizeof *observed);
    for (int i = 0; i < rows * columns; i++)
        observed[i] = bench_random(0, 1);
    return rows * columns;
}

void bench_input(double *x)
{
    for (int i = 0; i < rows * columns; i++)
        x[i] = bench_random(-0.5, 1);
}

double bench_primal(const double *x)
{
    return misfit(x, observed, rows, columns, steps);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(misfit, enzyme_dup, x, dx, enzyme_const, observed, enzyme_const, rows,
                  enzyme_const, columns, enzyme_const, steps);
}
