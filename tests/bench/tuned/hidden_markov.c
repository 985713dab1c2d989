// Log-likelihood of a symbol sequence under a hidden Markov model, by the scaled forward pass.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { SYMBOLS = 16 };

static int states, length, *sequence;

static double log_likelihood(const double *x, const int *symbols, int n, int count)
{
    const double *transition = x, *emission = x + n * n;
    double *belief = malloc(n * sizeof *belief), *next = malloc(n * sizeof *next), total = 0;
    for (int i = 0; i < n; i++)
        belief[i] = 1.0 / n;
    for (int t = 0; t < count; t++) {
        double mass = 0;
        for (int j = 0; j < n; j++) {
            double arriving = 0;
            for (int i = 0; i < n; i++)
                arriving += belief[i] * transition[i * n + j];
            next[j] = arriving * emission[j * SYMBOLS + symbols[t]];
            mass += next[j];
        }
        for (int j = 0; j < n; j++)
            belief[j] = next[j] / mass;
        total += log(mass);
    }
    free(belief);
    free(next);
    return total;
}

size_t bench_setup(int large)
{
    states = large ? 48 : 8;
    length = large ? 2500 : 200;
    sequence = malloc(length * sizeof *sequence);
    for (int t = 0; t < length; t++)
        sequence[t] = (int)bench_random(0, SYMBOLS);
    return states * (states + SYMBOLS);
}

void bench_input(double *x)
{
    for (int i = 0; i < states * (states + SYMBOLS); i++)
        x[i] = bench_random(0.05, 0.3);
}

double bench_primal(const double *x)
{
    return log_likelihood(x, sequence, states, length);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(log_likelihood, enzyme_dup, x, dx, enzyme_const, sequence, enzyme_const, states,
                  enzyme_const, length);
}
