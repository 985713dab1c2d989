// The potential at each of n points from all the others.
#include "field.h"

static void make_problem(void)
{
    size = 600;
    inputs = 3 * size;
}

static double loss(const double *x, int n)
{
    double *potential = malloc(n * sizeof *potential);
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) {
            double a = x[3 * i] - x[3 * j], b = x[3 * i + 1] - x[3 * j + 1],
                   c = x[3 * i + 2] - x[3 * j + 2];
            sum += 1 / sqrt(a * a + b * b + c * c + 0.01);
        }
        potential[i] = sum;
    }
    return sum_and_free(potential, n);
}
