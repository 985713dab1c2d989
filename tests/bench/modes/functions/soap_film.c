// Geometry: the area of a soap film over a square, from its heights.
#include "bench.h"

#include <math.h>

static int side;

static double area(const double *height, int n)
{
    double total = 0;
    for (int r = 0; r + 1 < n; r++)
        for (int c = 0; c + 1 < n; c++) {
            const double *h = height + r * n + c;
            double top = h[1] - h[0], left = h[n] - h[0];
            double bottom = h[n + 1] - h[n], right = h[n + 1] - h[1];
            total += sqrt(1 + top * top + left * left) + sqrt(1 + bottom * bottom + right * right);
        }
    return total / 2;
}

size_t bench_setup(int large)
{
    side = large ? 400 : 28;
    return side * side;
}

void bench_input(double *x)
{
    for (int i = 0; i < side * side; i++)
        x[i] = bench_random(0, 0.5);
}

double bench_primal(const double *x)
{
    return area(x, side);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(area, enzyme_dup, x, dx, enzyme_const, side);
}
