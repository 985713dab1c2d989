// Student-t log-likelihood of assets' daily returns under an asymmetric GARCH model of each.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { MEAN, OMEGA, ALPHA, GAMMA, BETA, PARAMETERS };

static int asset_count, day_count;
static double *history;

static double series_likelihood(const double *p, const double *returns, int days)
{
    const double nu = 6;
    double variance = p[OMEGA] / (1 - p[ALPHA] - 0.5 * p[GAMMA] - p[BETA]), total = 0;
    for (int t = 0; t < days; t++) {
        double shock = returns[t] - p[MEAN], square = shock * shock;
        total -= 0.5 * log(variance) + 0.5 * (nu + 1) * log(1 + square / ((nu - 2) * variance));
        variance = p[OMEGA] + p[ALPHA] * square + p[BETA] * variance;
        if (shock < 0)
            variance += p[GAMMA] * square;
    }
    return total;
}

static double likelihood(const double *parameters, const double *returns, int assets, int days)
{
    double total = 0;
    for (int a = 0; a < assets; a++)
        total += series_likelihood(parameters + a * PARAMETERS, returns + a * days, days);
    return total;
}

size_t bench_setup(int large)
{
    asset_count = large ? 80 : 3;
    day_count = large ? 2500 : 250;
    history = malloc(asset_count * day_count * sizeof *history);
    for (int i = 0; i < asset_count * day_count; i++)
        history[i] = bench_random(-2, 2) * bench_random(0.2, 1.5);
    return asset_count * PARAMETERS;
}

void bench_input(double *x)
{
    for (int a = 0; a < asset_count; a++, x += PARAMETERS) {
        x[MEAN] = bench_random(-0.05, 0.05);
        x[OMEGA] = bench_random(0.05, 0.1);
        x[ALPHA] = bench_random(0.02, 0.06);
        x[GAMMA] = bench_random(0.04, 0.1);
        x[BETA] = bench_random(0.75, 0.85);
    }
}

double bench_primal(const double *x)
{
    return likelihood(x, history, asset_count, day_count);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(likelihood, enzyme_dup, x, dx, enzyme_const, history, enzyme_const, asset_count,
                  enzyme_const, day_count);
}
