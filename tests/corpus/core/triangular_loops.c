// An in-place Cholesky factorisation: each inner bound is an outer index.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 25 };

static double log_determinant(double *a, int n)
{
    int side = n / 5;
    double sum = 0;
    for (int i = 0; i < side; i++) {
        a[i * side + i] += 3;
        for (int j = 0; j <= i; j++) {
            double rest = a[i * side + j];
            for (int k = 0; k < j; k++)
                rest -= a[i * side + k] * a[j * side + k];
            a[i * side + j] = i == j ? sqrt(rest) : rest / a[j * side + j];
        }
        sum += 2 * log(a[i * side + i]);
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return log_determinant(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, -0.5, 0.5, 11);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)log_determinant, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
