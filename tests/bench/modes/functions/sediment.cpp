// Coastal engineering: the roughness of a shore that waves reshape, from its first outline.
#include "bench.h"

#include <cmath>
#include <vector>

static int points, storms;

static double roughness(const double *outline, int n, int count)
{
    std::vector<double> shore(outline, outline + n);
    for (int storm = 0; storm < count; storm++) {
        std::vector<double> drift(n + 1);
        for (int i = 1; i < n; i++)
            drift[i] = std::sin(0.1 * (storm % 5) - 2 * std::atan(shore[i] - shore[i - 1]));
        for (int i = 0; i < n; i++)
            shore[i] += 0.02 * (drift[i] - drift[i + 1]);
    }
    double total = 0;
    for (int i = 1; i < n; i++)
        total += (shore[i] - shore[i - 1]) * (shore[i] - shore[i - 1]);
    return total;
}

size_t bench_setup(int large)
{
    points = large ? 800 : 40;
    storms = large ? 150 : 12;
    return points;
}

void bench_input(double *x)
{
    for (int i = 0; i < points; i++)
        x[i] = bench_random(0, 0.1);
}

double bench_primal(const double *x)
{
    return roughness(x, points, storms);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(roughness, enzyme_dup, x, dx, enzyme_const, points, enzyme_const, storms);
}
