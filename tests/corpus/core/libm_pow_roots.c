// pow with an active base, exponent or both, a negative base to a whole power, sqrt, cbrt and
// hypot.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double powers(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i + 1 < n; i++) {
        double a = x[i], b = x[i + 1];
        sum += pow(a, b) + pow(a, 2.5) * pow(1.7, b) + pow(-a, i % 4);
        sum += sqrt(a + b) * cbrt(a - 2 * b - 1) + hypot(a, -2 * b) / sqrt(b);
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return powers(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 19);
    __enzyme_autodiff((void *)powers, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
