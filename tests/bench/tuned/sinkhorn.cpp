// Entropic optimal-transport cost between two sets of points in the plane, by Sinkhorn iterations.
#include "bench.h"

#include <cmath>
#include <vector>

static int count, iterations;
static std::vector<double> targets;

static double transport_cost(const double *from, const double *to, int n, int rounds)
{
    std::vector<double> cost(n * n), kernel(n * n), u(n, 1.0), v(n, 1.0);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double dx = from[2 * i] - to[2 * j], dy = from[2 * i + 1] - to[2 * j + 1];
            cost[i * n + j] = dx * dx + dy * dy;
            kernel[i * n + j] = std::exp(-5 * cost[i * n + j]);
        }
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < n; i++) {
            double sum = 0;
            for (int j = 0; j < n; j++)
                sum += kernel[i * n + j] * v[j];
            u[i] = 1 / sum;
        }
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int i = 0; i < n; i++)
                sum += kernel[i * n + j] * u[i];
            v[j] = 1 / sum;
        }
    }
    double total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total += u[i] * kernel[i * n + j] * v[j] * cost[i * n + j];
    return total;
}

size_t bench_setup(int large)
{
    count = large ? 300 : 24;
    iterations = large ? 30 : 10;
    targets.resize(2 * count);
    for (double &t : targets)
        t = bench_random(0, 1);
    return 2 * count;
}

void bench_input(double *x)
{
    for (int i = 0; i < 2 * count; i++)
        x[i] = bench_random(0, 1);
}

double bench_primal(const double *x)
{
    return transport_cost(x, targets.data(), count, iterations);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(transport_cost, enzyme_dup, x, dx, enzyme_const, targets.data(), enzyme_const,
                  count, enzyme_const, iterations);
}
