// Exponentials and logarithms in every base, with expm1 and log1p.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double exponentials(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i + 1 < n; i++) {
        double a = x[i], b = x[i + 1];
        sum += exp(-a) * log(b) + exp2(a) * log2(a + b) + expm1(a * b) * log1p(b) +
               log10(a) * pow(10, b - 1);
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return exponentials(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 12);
    __enzyme_autodiff((void *)exponentials, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
