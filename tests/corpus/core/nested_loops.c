// Three rectangular loops, with a nonlinear use of the innermost sum.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 16 };

static double cube_trace(const double *a, int n)
{
    int side = n / 4;
    double sum = 0;
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++) {
            double entry = 0;
            for (int k = 0; k < side; k++)
                entry += a[i * side + k] * a[k * side + j];
            sum += tanh(entry) * a[j * side + i];
        }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return cube_trace(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -1, 1, 40);
    __enzyme_autodiff((void *)cube_trace, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
