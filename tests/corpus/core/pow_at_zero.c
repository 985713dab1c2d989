// pow(x, 2) and pow(x, p) for a constant p > 1 have the finite derivative 0 at x = 0.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 4 };

static double penalty(const double *x, int n, double p)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += pow(x[i], 2) + pow(x[i], p) + x[i];
    return sum;
}

static volatile int count = N;
static volatile double power = 3;

int main(void)
{
    double x[N] = {0, 1.5, 0, -0.5}, dx[N] = {0};
    __enzyme_autodiff((void *)penalty, enzyme_dup, x, dx, enzyme_const, count, enzyme_const, power);
    for (int i = 0; i < N; i++)
        check_close("gradient", dx[i], 2 * x[i] + 3 * x[i] * x[i] + 1, 1e-12);
    return 0;
}
