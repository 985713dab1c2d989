// Pricing error of American puts on a finite-difference grid, from a local volatility surface.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { KNOTS = 8, TERMS = 4 };

struct market {
    int nodes, steps, quotes;
    double rate, strike[16], price[16];
};

static struct market market;

// Linear between knots in log-spot, and flat within each term; both arguments are in [0, 1).
static double local_volatility(const double *surface, double place, double time)
{
    const double *row = surface + KNOTS * (int)(time * TERMS);
    double u = place * (KNOTS - 1);
    int k = (int)u;
    return row[k] + (u - k) * (row[k + 1] - row[k]);
}

// Implicit steps, with early exercise applied during the back substitution.
static double put(const double *surface, const struct market *m, double strike)
{
    int n = m->nodes;
    double h = 2.0 / n, dt = 1.0 / m->steps;
    double payoff[n + 1], value[n + 1], pivot[n + 1], lower[n + 1];
    for (int i = 0; i <= n; i++)
        value[i] = payoff[i] = fmax(strike - exp(i * h - 1), 0);
    for (int t = m->steps - 1; t >= 0; t--) {
        pivot[n] = 1;
        lower[n] = 0;
        for (int i = n - 1; i > 0; i--) {
            double sigma = local_volatility(surface, (double)i / n, (t + 0.5) * dt);
            double spread = 0.5 * sigma * sigma * dt / (h * h);
            double drift = (m->rate - 0.5 * sigma * sigma) * dt / (2 * h);
            double factor = -(spread + drift) / pivot[i + 1];
            lower[i] = drift - spread;
            pivot[i] = 1 + 2 * spread + m->rate * dt - factor * lower[i + 1];
            value[i] -= factor * value[i + 1];
        }
        for (int i = 1; i < n; i++)
            value[i] = fmax((value[i] - lower[i] * value[i - 1]) / pivot[i], payoff[i]);
    }
    return value[n / 2];
}

static void pricing_error(const double *surface, const struct market *m, double *error)
{
    *error = 0;
    for (int q = 0; q < m->quotes; q++) {
        double miss = put(surface, m, m->strike[q]) - m->price[q];
        *error += miss * miss;
    }
}

size_t bench_setup(int large)
{
    market.nodes = large ? 200 : 30;
    market.steps = large ? 100 : 12;
    market.quotes = large ? 12 : 3;
    market.rate = 0.04;
    for (int q = 0; q < market.quotes; q++) {
        market.strike[q] = 0.85 + 0.3 * q / market.quotes;
        market.price[q] = 0.02 + 0.4 * (market.strike[q] - 0.85);
    }
    return KNOTS * TERMS;
}

void bench_input(double *x)
{
    for (int i = 0; i < KNOTS * TERMS; i++)
        x[i] = bench_random(0.2, 0.35);
}

double bench_primal(const double *x)
{
    double error;
    pricing_error(x, &market, &error);
    return error;
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE_OUTPUT(pricing_error, enzyme_dup, x, dx, enzyme_const, &market);
}
