// Misfit of a battery's voltage, by implicit diffusion in a particle, from its shells' diffusivity.
#include "bench.h"

#include <cmath>
#include <vector>

using Vector = std::vector<double>;

struct Cycle {
    int shells;
    Vector current, voltage;
};

static Cycle discharge;

// Thomas's algorithm; the solution replaces the right-hand side.
static void solve(const Vector &lower, Vector &diagonal, const Vector &upper, Vector &rhs)
{
    int n = rhs.size();
    for (int i = 1; i < n; i++) {
        double factor = lower[i] / diagonal[i - 1];
        diagonal[i] -= factor * upper[i - 1];
        rhs[i] -= factor * rhs[i - 1];
    }
    rhs[n - 1] /= diagonal[n - 1];
    for (int i = n - 2; i >= 0; i--)
        rhs[i] = (rhs[i] - upper[i] * rhs[i + 1]) / diagonal[i];
}

static void misfit(const double *diffusivity, const Cycle *cycle, double *result)
{
    int n = cycle->shells;
    Vector lithium(n, 0.3), lower(n), diagonal(n), upper(n);
    double total = 0;
    for (size_t t = 0; t < cycle->current.size(); t++) {
        for (int i = 0; i < n; i++) {
            diagonal[i] = (i + 0.5) * (i + 0.5);
            if (i > 0) {
                double slowing = 1 - 0.25 * (lithium[i - 1] + lithium[i]);
                lower[i] = upper[i - 1] = -diffusivity[i - 1] * slowing * i * i;
            }
        }
        for (int i = 0; i < n; i++) {
            lithium[i] *= diagonal[i];
            diagonal[i] -= lower[i] + upper[i];
        }
        lithium.back() += cycle->current[t] * n * n;
        solve(lower, diagonal, upper, lithium);
        double surface = lithium.back();
        double voltage = 4.2 - 0.7 * surface - 0.05 * std::log(surface / (1 - surface));
        total += (voltage - cycle->voltage[t]) * (voltage - cycle->voltage[t]);
    }
    *result = total;
}

size_t bench_setup(int large)
{
    int steps = large ? 3600 : 50;
    discharge.shells = large ? 60 : 16;
    for (int t = 0; t < steps; t++) {
        discharge.current.push_back(bench_random(0, 0.2) * discharge.shells / steps);
        discharge.voltage.push_back(4 - 0.5 * t / steps + bench_random(-0.01, 0.01));
    }
    return discharge.shells - 1;
}

void bench_input(double *x)
{
    for (int i = 0; i < discharge.shells - 1; i++)
        x[i] = bench_random(0.5, 1.5);
}

double bench_primal(const double *x)
{
    double result;
    misfit(x, &discharge, &result);
    return result;
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE_OUTPUT(misfit, enzyme_dup, x, dx, enzyme_const, &discharge);
}
