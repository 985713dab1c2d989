// Misfit of an aquifer's heads, solved by conjugate gradients, from its log-transmissivities.
#include "bench.h"

#include <cmath>
#include <numeric>
#include <vector>

using Vector = std::vector<double>;

struct Aquifer {
    std::vector<std::pair<int, int>> faces;
    Vector recharge, measured;
    int iterations;
};

static Aquifer basin;

static double dot(const Vector &a, const Vector &b)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

static void outflow(const Aquifer &a, const Vector &conductance, const Vector &head, Vector &out)
{
    for (size_t i = 0; i < head.size(); i++)
        out[i] = 0.2 * head[i]; // leakage
    for (size_t f = 0; f < a.faces.size(); f++) {
        auto [i, j] = a.faces[f];
        double flux = conductance[f] * (head[i] - head[j]);
        out[i] += flux;
        out[j] -= flux;
    }
}

static void misfit(const double *log_t, const Aquifer *a, double *result)
{
    size_t n = a->recharge.size();
    Vector conductance(a->faces.size()), head(n), r = a->recharge, p = r, q(n);
    for (size_t f = 0; f < a->faces.size(); f++)
        conductance[f] = std::exp(0.5 * (log_t[a->faces[f].first] + log_t[a->faces[f].second]));
    double rr = dot(r, r);
    for (int k = 0; k < a->iterations; k++) {
        outflow(*a, conductance, p, q);
        double alpha = rr / dot(p, q), before = rr;
        for (size_t i = 0; i < n; i++) {
            head[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        rr = dot(r, r);
        for (size_t i = 0; i < n; i++)
            p[i] = r[i] + rr / before * p[i];
    }
    *result = 0;
    for (size_t i = 0; i < n; i++)
        *result += std::pow(head[i] - a->measured[i], 2);
}

size_t bench_setup(int large)
{
    int side = large ? 90 : 9;
    basin.iterations = large ? 40 : 15;
    for (int i = 0; i < side * side; i++) {
        if (i % side)
            basin.faces.emplace_back(i - 1, i);
        if (i >= side)
            basin.faces.emplace_back(i - side, i);
        basin.recharge.push_back(bench_random(-0.5, 1));
        basin.measured.push_back(bench_random(1, 2));
    }
    return side * side;
}

void bench_input(double *x)
{
    for (size_t i = 0; i < basin.recharge.size(); i++)
        x[i] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    double result;
    misfit(x, &basin, &result);
    return result;
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE_OUTPUT(misfit, enzyme_dup, x, dx, enzyme_const, &basin);
}
