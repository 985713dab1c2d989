// _Complex products and quotients, which call the compiler's run-time helpers, and cabs.
#include "check.h"

#include <complex.h>

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double impedance(const double *x, int n)
{
    double complex z = 1 + 0.5 * I;
    for (int i = 0; i + 1 < n; i += 2) {
        double complex branch = x[i] + x[i + 1] * I;
        z = z * branch / (z + branch) + conj(branch) * 0.25;
    }
    return cabs(z) + creal(z) * cimag(z);
}

static volatile int count = N;
static double primal(double *x)
{
    return impedance(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 4);
    __enzyme_autodiff((void *)impedance, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
