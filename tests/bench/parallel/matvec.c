// A dense layer: each thread has its own rows of weights, and all read the whole input.
#include "field.h"

static void make_problem(void)
{
    size = 600;
    inputs = size * size + size;
}

static double loss(const double *x, int n)
{
    const double *weights = x + n;
    double *y = malloc(n * sizeof *y);
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++)
            sum += weights[i * n + j] * x[j];
        y[i] = tanh(sum / n);
    }
    return sum_and_free(y, n);
}
