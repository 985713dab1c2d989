// A scratch buffer cleared by memset in each iteration: no adjoint may leak from one into the one
// before.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double rounds(const double *x, int n)
{
    double *scratch = malloc(n * sizeof *scratch), total = 0;
    for (int round = 1; round <= n / 2; round++) {
        memset(scratch, 0, n * sizeof *scratch);
        for (int i = 0; i < n; i++)
            scratch[i * round % n] += x[i] * x[round];
        for (int i = 0; i < n; i++)
            total += sin(scratch[i]);
    }
    free(scratch);
    return total;
}

static volatile int count = N;
static double primal(double *x)
{
    return rounds(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 80);
    __enzyme_autodiff((void *)rounds, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
