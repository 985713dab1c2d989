// The inner trip count is an integer made from an input that the loop then overwrites.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

static double series(double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        int terms = (int)(3 * x[i]);
        for (int k = 0; k < terms; k++)
            x[i] = sin(x[i]) + 0.2 * sum;
        sum += x[i] * x[i] / n;
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return series(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.1, 2, 39);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)series, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
