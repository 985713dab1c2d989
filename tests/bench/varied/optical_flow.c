// Robust brightness and smoothness energy between two frames, from each pixel's displacement.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int width, height;
    unsigned char *pixels;
} Image;

static Image frames[2];

static int clamp(int i, int size)
{
    return i < 0 ? 0 : i >= size ? size - 1 : i;
}

static double pixel(const Image *image, int x, int y)
{
    return image->pixels[clamp(y, image->height) * image->width + clamp(x, image->width)] / 255.0;
}

static double bilinear(const Image *image, double x, double y)
{
    int i = (int)floor(x), j = (int)floor(y);
    double s = x - i, t = y - j;
    double top = (1 - s) * pixel(image, i, j) + s * pixel(image, i + 1, j);
    double bottom = (1 - s) * pixel(image, i, j + 1) + s * pixel(image, i + 1, j + 1);
    return (1 - t) * top + t * bottom;
}

static double charbonnier(double square)
{
    return sqrt(square + 1e-4);
}

static double energy(const double *flow, const Image *first, const Image *second)
{
    int w = first->width, h = first->height;
    const double *u = flow, *v = flow + w * h;
    double data = 0, smoothness = 0;
    for (int y = 0; y < h; y++) {
        for (int x = 0; x < w; x++) {
            int at = y * w + x;
            double here = pixel(first, x, y);
            double change = bilinear(second, x + u[at], y + v[at]) - here;
            data += charbonnier(change * change);
            if (x + 1 == w || y + 1 == h)
                continue;
            double ux = u[at + 1] - u[at], uy = u[at + w] - u[at];
            double vx = v[at + 1] - v[at], vy = v[at + w] - v[at];
            double edge = fabs(pixel(first, x + 1, y) - here) + fabs(pixel(first, x, y + 1) - here);
            smoothness += exp(-5 * edge) * charbonnier(ux * ux + uy * uy + vx * vx + vy * vy);
        }
    }
    return data + 0.2 * smoothness;
}

size_t bench_setup(int large)
{
    int w = large ? 512 : 32, h = large ? 384 : 24;
    for (int f = 0; f < 2; f++) {
        frames[f] = (Image){w, h, malloc(w * h)};
        for (int y = 0; y < h; y++)
            for (int x = 0; x < w; x++)
                frames[f].pixels[y * w + x] =
                    128 + 100 * sin(0.3 * (x - 1.5 * f)) * cos(0.2 * (y + f)) + bench_random(-9, 9);
    }
    return 2 * w * h;
}

void bench_input(double *x)
{
    for (int i = 0; i < 2 * frames[0].width * frames[0].height; i++)
        x[i] = floor(bench_random(-2, 2)) + bench_random(0.05, 0.95);
}

double bench_primal(const double *x)
{
    return energy(x, &frames[0], &frames[1]);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(energy, enzyme_dup, x, dx, enzyme_const, &frames[0], enzyme_const, &frames[1]);
}
