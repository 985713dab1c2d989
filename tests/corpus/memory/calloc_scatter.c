// Active values are scattered into a calloc buffer at indices held in an integer heap array.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 12 };

static double histogram(const double *x, int n)
{
    int bins = n / 3;
    int *bin_of = malloc(n * sizeof *bin_of);
    double *mass = calloc(bins, sizeof *mass);
    for (int i = 0; i < n; i++)
        bin_of[i] = (i * i + i / 2) % bins;
    for (int i = 0; i < n; i++)
        mass[bin_of[i]] += x[i] * x[i];
    free(bin_of);
    double entropy = 0;
    for (int b = 0; b < bins; b++)
        entropy -= mass[b] * log(1 + mass[b]);
    free(mass);
    return entropy;
}

static volatile int count = N;
static double primal(double *x)
{
    return histogram(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 68);
    __enzyme_autodiff((void *)histogram, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
