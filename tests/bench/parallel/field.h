/* The inputs and the entry points of a kernel `double loss(const double *x, int n)`. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static double loss(const double *x, int n);
/* Makes the kernel's fixed data, and sets both of these. */
static void make_problem(void);
static int size, inputs;

/* The serial end of a kernel. It has no reduction clause, which Enzyme cannot differentiate. */
static inline double sum_and_free(double *terms, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += terms[i];
    free(terms);
    return sum;
}

size_t bench_setup(int large)
{
    (void)large;
    make_problem();
    return inputs;
}

void bench_input(double *x)
{
    for (int i = 0; i < inputs; i++)
        x[i] = bench_random(-0.5, 1);
}

double bench_primal(const double *x)
{
    return loss(x, size);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(loss, enzyme_dup, x, dx, enzyme_const, size);
}
