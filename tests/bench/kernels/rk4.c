// Final energy of the Lorenz-96 system after classical Runge-Kutta steps, from its initial state
// and forcing.
#include "bench.h"

#include <stdlib.h>
#include <string.h>

static int size, steps;

static void tendency(const double *restrict y, const double *restrict forcing,
                     double *restrict rate, int n)
{
    rate[0] = (y[1] - y[n - 2]) * y[n - 1] - y[0] + forcing[0];
    rate[1] = (y[2] - y[n - 1]) * y[0] - y[1] + forcing[1];
    for (int i = 2; i < n - 1; i++)
        rate[i] = (y[i + 1] - y[i - 2]) * y[i - 1] - y[i] + forcing[i];
    rate[n - 1] = (y[0] - y[n - 3]) * y[n - 2] - y[n - 1] + forcing[n - 1];
}

static void advance(const double *restrict y, const double *restrict rate, double h,
                    double *restrict out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = y[i] + h * rate[i];
}

static double final_energy(const double *x, int n, int count, double duration)
{
    const double *forcing = x + n;
    double h = duration / count;
    size_t bytes = n * sizeof(double);
    double *y = malloc(bytes), *stage = malloc(bytes);
    double *k1 = malloc(bytes), *k2 = malloc(bytes), *k3 = malloc(bytes), *k4 = malloc(bytes);
    memcpy(y, x, bytes);
    for (int s = 0; s < count; s++) {
        tendency(y, forcing, k1, n);
        advance(y, k1, h / 2, stage, n);
        tendency(stage, forcing, k2, n);
        advance(y, k2, h / 2, stage, n);
        tendency(stage, forcing, k3, n);
        advance(y, k3, h, stage, n);
        tendency(stage, forcing, k4, n);
        for (int i = 0; i < n; i++)
            y[i] += h / 6 * (k1[i] + 2 * (k2[i] + k3[i]) + k4[i]);
    }
    double energy = 0;
    for (int i = 0; i < n; i++)
        energy += 0.5 * y[i] * y[i];
    free(y);
    free(stage);
    free(k1);
    free(k2);
    free(k3);
    free(k4);
    return energy;
}

size_t bench_setup(int large)
{
    size = large ? 1000 : 40;
    steps = large ? 1600 : 100;
    return 2 * size;
}

void bench_input(double *x)
{
    for (int i = 0; i < size; i++) {
        x[i] = bench_random(-3, 5);
        x[size + i] = bench_random(7, 9);
    }
}

double bench_primal(const double *x)
{
    return final_energy(x, size, steps, 1.0);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(final_energy, enzyme_dup, x, dx, enzyme_const, size, enzyme_const, steps,
                  enzyme_const, 1.0);
}
