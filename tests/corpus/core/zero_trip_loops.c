// The same loops run with a negative bound, no trips, one trip and several.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 5 };

static double horner(const double *x, int n)
{
    double value = x[0] * x[1];
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++)
            value = sin(value) * x[j] + x[i];
    for (int i = n; i > 0; i--)
        value *= x[i - 1];
    return value * value;
}

static volatile int count;
static double primal(double *x)
{
    return horner(x, count);
}

int main(void)
{
    double x[N];
    check_fill(x, N, 0.5, 1.5, 5);
    for (int n = -1; n <= N; n++) {
        double dx[N] = {0};
        count = n;
        __enzyme_autodiff((void *)horner, enzyme_dup, x, dx, enzyme_const, count);
        check_gradient(primal, x, dx, N);
    }
    return 0;
}
