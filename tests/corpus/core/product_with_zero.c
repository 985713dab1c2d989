// A product with one zero factor: that factor's gradient cannot be had by dividing the product.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

static double product(const double *x, int n)
{
    double result = 1;
    for (int i = 0; i < n; i++)
        result *= x[i];
    return result;
}

static volatile int count = N;
static double primal(double *x)
{
    return product(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 4);
    x[3] = 0;
    __enzyme_autodiff((void *)product, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
