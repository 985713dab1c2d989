// A struct of an int and a float, which the ABI passes and returns as one i64.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

typedef struct {
    int uses;
    float value;
} Tagged;

__attribute__((noinline)) static Tagged scale(Tagged t, float factor)
{
    return (Tagged){t.uses + 1, t.value * factor + 0.125f * t.uses};
}

static double tagged(const double *x, int n)
{
    Tagged t = {0, (float)x[0]};
    for (int i = 1; i < n; i++)
        t = scale(t, (float)x[i]);
    return t.value / t.uses;
}

static volatile int count = N;
static double primal(double *x)
{
    return tagged(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 3);
    __enzyme_autodiff((void *)tagged, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient_within(primal, x, dx, N, 1e-2, 1e-3);
    return 0;
}
