// One array, with one shadow, passed as both the output and the input.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

static double update(double *out, const double *in, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        out[i] = in[i] * in[n - 1 - i] + 0.25;
        sum += sin(in[i]);
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return update(x, x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 6);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)update, enzyme_dup, work, dx, enzyme_dup, work, dx, enzyme_const,
                      count);
    check_gradient(primal, x, dx, N);
    return 0;
}
