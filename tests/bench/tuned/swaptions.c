// Monte Carlo value of a swaption under a one-factor model of forward rates and volatilities.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static int rates, paths;
static double *shocks;

static double swaption(const double *x, const double *z, int n, int count)
{
    const double tenor = 0.25, strike = 0.03, *volatility = x + n;
    int expiry = n / 2;
    double total = 0, *forward = malloc(n * sizeof *forward);
    for (int p = 0; p < count; p++) {
        for (int i = 0; i < n; i++)
            forward[i] = x[i];
        for (int t = 0; t < expiry; t++) {
            double drift = 0, shock = sqrt(tenor) * z[p * expiry + t];
            for (int i = t + 1; i < n; i++) {
                double sigma = volatility[i - t - 1];
                drift += tenor * sigma * forward[i] / (1 + tenor * forward[i]);
                forward[i] *= exp(sigma * (tenor * (drift - sigma / 2) + shock));
            }
        }
        double growth = 1, swap = 0;
        for (int i = 0; i < n; i++) {
            growth *= 1 + tenor * forward[i];
            if (i >= expiry)
                swap += tenor * (forward[i] - strike) / growth;
        }
        total += fmax(swap, 0);
    }
    free(forward);
    return total / count;
}

size_t bench_setup(int large)
{
    rates = large ? 40 : 12;
    paths = large ? 1500 : 60;
    shocks = malloc(paths * rates * sizeof *shocks);
    for (int i = 0; i < paths * rates; i++)
        shocks[i] = bench_random(-1.73, 1.73);
    return 2 * rates;
}

void bench_input(double *x)
{
    for (int i = 0; i < rates; i++) {
        x[i] = bench_random(0.03, 0.04);
        x[rates + i] = bench_random(0.15, 0.25);
    }
}

double bench_primal(const double *x)
{
    return swaption(x, shocks, rates, paths);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(swaption, enzyme_dup, x, dx, enzyme_const, shocks, enzyme_const, rates,
                  enzyme_const, paths);
}
