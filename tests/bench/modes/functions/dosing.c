// Pharmacology: how far patients' effects are from a target, from the doses that they get.
#include "bench.h"

static int patients, doses;

static double shortfall(const double *dose, int n, int m)
{
    double total = 0;
    for (int patient = 0; patient < n; patient++) {
        double gut = 0, blood = 0, tissue = 0, capacity = 1 + 0.1 * (patient % 9);
        for (int k = 0; k < m; k++) {
            gut += dose[patient * m + k];
            for (int hour = 0; hour < 24; hour++) {
                double absorbed = 0.2 * gut, exchanged = 0.1 * (blood - tissue);
                gut -= absorbed;
                blood += absorbed - exchanged - 0.1 * capacity * blood / (1 + blood);
                tissue += exchanged;
            }
            double effect = tissue * tissue / (0.2 + tissue * tissue);
            total += (effect - 0.6) * (effect - 0.6);
        }
    }
    return total;
}

size_t bench_setup(int large)
{
    patients = large ? 800 : 10;
    doses = large ? 14 : 4;
    return patients * doses;
}

void bench_input(double *x)
{
    for (int i = 0; i < patients * doses; i++)
        x[i] = bench_random(0.5, 1.5);
}

double bench_primal(const double *x)
{
    return shortfall(x, patients, doses);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(shortfall, enzyme_dup, x, dx, enzyme_const, patients, enzyme_const, doses);
}
