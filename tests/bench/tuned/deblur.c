// Blind deconvolution: a blurred image's misfit plus total variation, from the image and the blur.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static int side, taps;
static double *photograph;

static double objective(const double *x, const double *observed, int n, int k)
{
    const double *image = x, *blur = x + n * n;
    double misfit = 0, variation = 0;
    for (int r = 0; r + k <= n; r++)
        for (int c = 0; c + k <= n; c++) {
            double pixel = 0;
            for (int i = 0; i < k; i++)
                for (int j = 0; j < k; j++)
                    pixel += blur[i * k + j] * image[(r + i) * n + c + j];
            double error = pixel - observed[r * n + c];
            misfit += error * error;
        }
    for (int r = 0; r + 1 < n; r++)
        for (int c = 0; c + 1 < n; c++) {
            const double *p = image + r * n + c;
            double across = p[1] - p[0], down = p[n] - p[0];
            variation += sqrt(across * across + down * down + 1e-3);
        }
    return misfit + 0.1 * variation;
}

size_t bench_setup(int large)
{
    side = large ? 400 : 32;
    taps = large ? 7 : 3;
    photograph = malloc(side * side * sizeof *photograph);
    for (int i = 0; i < side * side; i++)
        photograph[i] = bench_random(0, 1);
    return side * side + taps * taps;
}

void bench_input(double *x)
{
    for (int i = 0; i < side * side; i++)
        x[i] = bench_random(0, 1);
    for (int i = 0; i < taps * taps; i++)
        x[side * side + i] = bench_random(0, 2) / (taps * taps);
}

double bench_primal(const double *x)
{
    return objective(x, photograph, side, taps);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(objective, enzyme_dup, x, dx, enzyme_const, photograph, enzyme_const, side,
                  enzyme_const, taps);
}
