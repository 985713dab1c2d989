// lgamma and tgamma, whose derivatives need the digamma function, which libm lacks.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static double dirichlet(const double *x, int n)
{
    double total = 0, sum = 0;
    for (int i = 0; i < n; i++) {
        total += x[i];
        sum += lgamma(x[i]);
    }
    return sum - lgamma(total) + tgamma(x[0]) + tgamma(-0.2 * x[1]);
}

static volatile int count = N;
static double primal(double *x)
{
    return dirichlet(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.4, 4, 80);
    __enzyme_autodiff((void *)dirichlet, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
