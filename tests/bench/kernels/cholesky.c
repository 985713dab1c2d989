// Gaussian negative log-density of a vector, by Cholesky factorisation, log-determinant and
// triangular solves.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static int order;

// Reads and writes lower triangles only.
static void factorise(const double *restrict a, double *restrict l, int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double rest = a[i * n + j];
            for (int k = 0; k < j; k++)
                rest -= l[i * n + k] * l[j * n + k];
            l[i * n + j] = i == j ? sqrt(rest) : rest / l[j * n + j];
        }
}

static void solve(const double *restrict l, const double *restrict b, double *restrict v, int n)
{
    for (int i = 0; i < n; i++) {
        double rest = b[i];
        for (int k = 0; k < i; k++)
            rest -= l[i * n + k] * v[k];
        v[i] = rest / l[i * n + i];
    }
    for (int i = n - 1; i >= 0; i--) {
        v[i] /= l[i * n + i];
        for (int k = 0; k < i; k++)
            v[k] -= l[i * n + k] * v[i];
    }
}

// x holds the covariance matrix, then the vector.
static double negative_log_density(const double *restrict x, int n)
{
    const double *b = x + n * n;
    double *l = malloc(n * n * sizeof *l), *v = malloc(n * sizeof *v), total = 0;
    factorise(x, l, n);
    solve(l, b, v, n);
    for (int i = 0; i < n; i++)
        total += log(l[i * n + i]) + 0.5 * b[i] * v[i];
    free(l);
    free(v);
    return total + 0.5 * n * log(2 * M_PI);
}

size_t bench_setup(int large)
{
    order = large ? 350 : 40;
    return order * (order + 1);
}

void bench_input(double *x)
{
    for (int i = 0; i < order; i++) {
        for (int j = 0; j < i; j++)
            x[i * order + j] = x[j * order + i] =
                1 / (1 + 0.2 * (i - j)) + bench_random(-0.01, 0.01);
        x[i * order + i] = bench_random(1.5, 2);
        x[order * order + i] = bench_random(-1, 1);
    }
}

double bench_primal(const double *x)
{
    return negative_log_density(x, order);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(negative_log_density, enzyme_dup, x, dx, enzyme_const, order);
}
