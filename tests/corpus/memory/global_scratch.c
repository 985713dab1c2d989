// Active values pass between functions through globals, in two gradient calls that must not affect
// each other.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static double scratch[N], scale;

__attribute__((noinline)) static void prepare(const double *x, int n)
{
    scale = x[0] * x[1];
    for (int i = 0; i < n; i++)
        scratch[i] = exp(-x[i]);
}

static double staged(const double *x, int n)
{
    prepare(x, n);
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += sin(scale * scratch[i]) * x[n - 1 - i];
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return staged(x, count);
}

int main(void)
{
    for (unsigned seed = 35; seed < 37; seed++) {
        double x[N], dx[N] = {0};
        check_fill(x, N, 0.5, 1.5, seed);
        __enzyme_autodiff((void *)staged, enzyme_dup, x, dx, enzyme_const, count);
        check_gradient(primal, x, dx, N);
    }
    return 0;
}
