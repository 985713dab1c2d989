// fabs, fmin, fmax, fdim, copysign, floor and fma, on both sides of their kinks.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 12 };

static double piecewise(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i + 2 < n; i++) {
        double a = x[i], b = x[i + 1], c = x[i + 2];
        sum += fabs(a) * fmin(b, c) + fmax(a, 2 * c) * copysign(b, a) + fma(a, b, c * c);
        sum += fdim(a, b) + c * (a - floor(a));
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return piecewise(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -2, 2, 30);
    __enzyme_autodiff((void *)piecewise, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
