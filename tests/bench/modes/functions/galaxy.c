// Astronomy: the misfit of an image of blended elliptical galaxies, from their shapes.
#include "bench.h"

#include <stdlib.h>

static int side, sources;
static double *image;

static double misfit(const double *x, const double *seen, int n, int m)
{
    double total = 0;
    for (int pixel = 0; pixel < n * n; pixel++) {
        int row = pixel / n;
        double light = 0;
        for (const double *s = x; s < x + 5 * m; s += 5) {
            double u = (double)(pixel - row * n) / n - s[0], v = (double)row / n - s[1];
            double spread = 1 + 40 * (s[2] * u * u + s[3] * v * v);
            light += s[4] / (spread * spread);
        }
        total += (light - seen[pixel]) * (light - seen[pixel]);
    }
    return total;
}

size_t bench_setup(int large)
{
    side = large ? 200 : 16;
    sources = large ? 12 : 3;
    image = malloc(side * side * sizeof *image);
    for (int i = 0; i < side * side; i++)
        image[i] = bench_random(0, 1);
    return 5 * sources;
}

void bench_input(double *x)
{
    for (int i = 0; i < 5 * sources; i++)
        x[i] = bench_random(0.2, 0.8);
}

double bench_primal(const double *x)
{
    return misfit(x, image, side, sources);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(misfit, enzyme_dup, x, dx, enzyme_const, image, enzyme_const, side, enzyme_const,
                  sources);
}
