// Misfit of reported cases to an age-structured SEIR epidemic, from the matrix of contact rates.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_GROUPS = 64 };

struct outbreak {
    int groups, days;
    double *population, *cases;
};

static struct outbreak observed;

static void misfit(const double *contacts, const struct outbreak *o, double *result)
{
    const double dt = 0.25, onset = 0.3, recovery = 0.2;
    double s[MAX_GROUPS], e[MAX_GROUPS], inf[MAX_GROUPS], force[MAX_GROUPS];
    int n = o->groups;
    for (int a = 0; a < n; a++) {
        e[a] = inf[a] = 10;
        s[a] = o->population[a] - 20;
    }
    *result = 0;
    for (int day = 0; day < o->days; day++) {
        for (int quarter = 0; quarter < 4; quarter++) {
            for (int a = 0; a < n; a++) {
                force[a] = 0;
                for (int b = 0; b < n; b++)
                    force[a] += contacts[a * n + b] * inf[b] / o->population[b];
            }
            for (int a = 0; a < n; a++) {
                double exposed = s[a] * (1 - exp(-force[a] * dt)), ill = onset * dt * e[a];
                s[a] -= exposed;
                e[a] += exposed - ill;
                inf[a] += ill - recovery * dt * inf[a];
            }
        }
        for (int a = 0; a < n; a++) {
            double error = sqrt(onset * e[a]) - sqrt(o->cases[day * n + a]);
            *result += error * error;
        }
    }
}

size_t bench_setup(int large)
{
    int n = observed.groups = large ? 48 : 6, days = observed.days = large ? 300 : 28;
    observed.population = malloc(n * sizeof(double));
    observed.cases = malloc(days * n * sizeof(double));
    for (int a = 0; a < n; a++)
        observed.population[a] = bench_random(5e4, 2e5);
    for (int i = 0; i < days * n; i++)
        observed.cases[i] = floor(bench_random(0, 100));
    return n * n;
}

void bench_input(double *x)
{
    for (int i = 0; i < observed.groups * observed.groups; i++)
        x[i] = bench_random(0.1, 0.6) / observed.groups;
}

double bench_primal(const double *x)
{
    double result;
    misfit(x, &observed, &result);
    return result;
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE_OUTPUT(misfit, enzyme_dup, x, dx, enzyme_const, &observed);
}
