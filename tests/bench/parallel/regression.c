// A logistic loss over many samples: a reduction, a dynamic schedule, and a few shared weights.
#include "field.h"

enum { FEATURES = 32 };

static double *samples;

static void make_problem(void)
{
    size = 40000;
    inputs = FEATURES;
    samples = malloc(sizeof *samples * size * FEATURES);
    for (int i = 0; i < size * FEATURES; i++)
        samples[i] = bench_random(-1, 1);
}

static double loss(const double *x, int n)
{
    double total = 0;
#pragma omp parallel for schedule(dynamic, 500) reduction(+ : total)
    for (int i = 0; i < n; i++) {
        double margin = 0;
        for (int j = 0; j < inputs; j++)
            margin += x[j] * samples[i * FEATURES + j];
        total += log(1 + exp(margin));
    }
    return total;
}
