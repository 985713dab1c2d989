// Half the sum of squared residuals of a polynomial, evaluated by Horner's rule, against samples.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static int terms, count;
static double *abscissa, *ordinate;

static double misfit(const double *coefficient, const double *t, const double *y, int m, int n)
{
    double total = 0;
    for (int i = 0; i < n; i++) {
        double value = coefficient[m - 1];
        for (int j = m - 2; j >= 0; j--)
            value = value * t[i] + coefficient[j];
        double residual = value - y[i];
        total += residual * residual;
    }
    return 0.5 * total;
}

size_t bench_setup(int large)
{
    terms = large ? 64 : 12;
    count = large ? 180000 : 5000;
    abscissa = malloc(count * sizeof *abscissa);
    ordinate = malloc(count * sizeof *ordinate);
    for (int i = 0; i < count; i++) {
        abscissa[i] = -1 + 2 * (i + 0.5) / count;
        ordinate[i] = sin(3 * abscissa[i]) + bench_random(-0.1, 0.1);
    }
    return terms;
}

void bench_input(double *x)
{
    for (int j = 0; j < terms; j++)
        x[j] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    return misfit(x, abscissa, ordinate, terms, count);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(misfit, enzyme_dup, x, dx, enzyme_const, abscissa, enzyme_const, ordinate,
                  enzyme_const, terms, enzyme_const, count);
}
