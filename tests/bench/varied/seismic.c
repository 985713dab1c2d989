// Waveform misfit of one seismic shot, by fourth-order acoustic differences, from the wave speeds.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

struct survey {
    int nx, nz, steps;
    double *wavelet, *traces;
};

static struct survey shot;

static void advance(double *next, const double *u, const double *old, const double *speed, int nx,
                    int nz)
{
    const double courant = 0.2;
    for (int z = 2; z < nz - 2; z++)
        for (int x = 2; x < nx - 2; x++) {
            int i = z * nx + x;
            double laplacian = -5 * u[i] + 4.0 / 3 * (u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx]) -
                               1.0 / 12 * (u[i - 2] + u[i + 2] + u[i - 2 * nx] + u[i + 2 * nx]);
            next[i] = 2 * u[i] - old[i] + courant * courant * speed[i] * speed[i] * laplacian;
        }
}

static void misfit(const double *speed, const struct survey *s, double *result)
{
    int nx = s->nx, cells = nx * s->nz;
    double *old = calloc(cells, sizeof *old), *u = calloc(cells, sizeof *u);
    double *next = calloc(cells, sizeof *next), total = 0;
    for (int t = 0; t < s->steps; t++) {
        advance(next, u, old, speed, nx, s->nz);
        next[4 * nx + nx / 2] += s->wavelet[t];
        for (int x = 2; x < nx - 2; x++) {
            double residual = next[3 * nx + x] - s->traces[t * nx + x];
            total += residual * residual;
        }
        double *spare = old;
        old = u;
        u = next;
        next = spare;
    }
    *result = 0.5 * total;
    free(old);
    free(u);
    free(next);
}

size_t bench_setup(int large)
{
    shot.nx = large ? 160 : 24;
    shot.nz = large ? 100 : 20;
    shot.steps = large ? 250 : 40;
    shot.wavelet = malloc(shot.steps * sizeof(double));
    shot.traces = malloc(shot.steps * shot.nx * sizeof(double));
    for (int t = 0; t < shot.steps; t++) {
        double phase = 0.02 * (t - 15) * (t - 15);
        shot.wavelet[t] = (1 - 2 * phase) * exp(-phase);
    }
    for (int i = 0; i < shot.steps * shot.nx; i++)
        shot.traces[i] = bench_random(-0.1, 0.1);
    return shot.nx * shot.nz;
}

void bench_input(double *x)
{
    for (int i = 0; i < shot.nx * shot.nz; i++)
        x[i] = bench_random(1.5, 2.5);
}

double bench_primal(const double *x)
{
    double result;
    misfit(x, &shot, &result);
    return result;
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE_OUTPUT(misfit, enzyme_dup, x, dx, enzyme_const, &shot);
}
