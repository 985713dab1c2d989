// Pricing error of calls on several stocks by Fourier inversion, from each one's Heston parameters.
// Enzyme's gradient is wrong with the default complex arithmetic.
// FLAGS: -fcx-limited-range
#include "bench.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { V0, KAPPA, THETA, SIGMA, RHO, PARAMETERS };

struct expiry {
    int stock, strikes;
    double time, discount;
    double *moneyness, *quote; // Strikes and prices, over the forward.
};

static struct expiry *expiries;
static int stocks, expiry_count, nodes;

// Enzyme has no derivatives for cexp, clog and csqrt.
static double complex complex_exp(double complex z)
{
    return exp(creal(z)) * (cos(cimag(z)) + I * sin(cimag(z)));
}

static double complex complex_log(double complex z)
{
    return log(hypot(creal(z), cimag(z))) + I * atan2(cimag(z), creal(z));
}

// The log-return's characteristic function, in the form that stays on one branch of the logarithm.
static double complex characteristic(const double *p, double complex u, double t)
{
    double variance = p[SIGMA] * p[SIGMA];
    double complex beta = p[KAPPA] - p[RHO] * p[SIGMA] * I * u;
    double complex d = complex_exp(0.5 * complex_log(beta * beta + variance * (u * u + I * u)));
    double complex g = (beta - d) / (beta + d), decay = complex_exp(-d * t);
    double complex a = (beta - d) * t - 2 * complex_log((1 - g * decay) / (1 - g));
    double complex b = (beta - d) * (1 - decay) / (1 - g * decay);
    return complex_exp((p[KAPPA] * p[THETA] * a + p[V0] * b) / variance);
}

static double calibration_error(const double *x, const struct expiry *market, int count, int n)
{
    double du = 40.0 / n, error = 0;
    double complex *integrand = malloc(n * sizeof *integrand);
    for (const struct expiry *e = market; e < market + count; e++) {
        const double *p = x + PARAMETERS * e->stock;
        for (int j = 0; j < n; j++) {
            double u = (j + 0.5) * du;
            integrand[j] = characteristic(p, u - 0.5 * I, e->time) / (u * u + 0.25);
        }
        // Lewis's formula.
        for (int k = 0; k < e->strikes; k++) {
            double log_strike = log(e->moneyness[k]), integral = 0;
            for (int j = 0; j < n; j++) {
                double phase = (j + 0.5) * du * log_strike;
                integral += creal(integrand[j]) * cos(phase) + cimag(integrand[j]) * sin(phase);
            }
            double price = e->discount * (1 - sqrt(e->moneyness[k]) * integral * du / M_PI);
            error += (price - e->quote[k]) * (price - e->quote[k]) / e->time;
        }
    }
    free(integrand);
    return error;
}

size_t bench_setup(int large)
{
    int terms = large ? 8 : 1;
    stocks = large ? 10 : 1;
    nodes = large ? 128 : 48;
    expiry_count = stocks * terms;
    expiries = malloc(expiry_count * sizeof *expiries);
    for (int i = 0; i < expiry_count; i++) {
        struct expiry *e = &expiries[i];
        e->stock = i / terms;
        e->strikes = large ? (int)bench_random(8, 16) : 5;
        e->time = 0.5 + 0.25 * (i % terms);
        e->discount = exp(-0.03 * e->time);
        e->moneyness = malloc(e->strikes * sizeof(double));
        e->quote = malloc(e->strikes * sizeof(double));
        for (int k = 0; k < e->strikes; k++) {
            double m = e->moneyness[k] = 0.8 + 0.4 * k / (e->strikes - 1);
            e->quote[k] = (1 - m + sqrt((1 - m) * (1 - m) + 0.03 * e->time)) / 2;
        }
    }
    return PARAMETERS * stocks;
}

void bench_input(double *x)
{
    static const double typical[PARAMETERS] = {0.05, 1.5, 0.06, 0.4, -0.6};
    for (int i = 0; i < PARAMETERS * stocks; i++)
        x[i] = typical[i % PARAMETERS] * bench_random(0.8, 1.2);
}

double bench_primal(const double *x)
{
    return calibration_error(x, expiries, expiry_count, nodes);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(calibration_error, enzyme_dup, x, dx, enzyme_const, expiries, enzyme_const,
                  expiry_count, enzyme_const, nodes);
}
