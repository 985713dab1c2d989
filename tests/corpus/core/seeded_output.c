// An enzyme_dup output: the primal fills it, and its shadow supplies the seed and is left zero.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

static void couple(const double *x, double *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] * exp(x[(i + 1) % n]);
}

static volatile int count = N;
static double seed[N];

static double primal(double *x)
{
    double y[N], sum = 0;
    couple(x, y, count);
    for (int i = 0; i < N; i++)
        sum += seed[i] * y[i];
    return sum;
}

int main(void)
{
    double x[N], dx[N] = {0}, y[N] = {0}, dy[N], want[N];
    check_fill(x, N, 0.5, 1.5, 7);
    check_fill(seed, N, -1, 1, 8);
    memcpy(dy, seed, sizeof dy);
    __enzyme_autodiff((void *)couple, enzyme_dup, x, dx, enzyme_dup, y, dy, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    couple(x, want, count);
    for (int i = 0; i < N; i++) {
        check_close("output", y[i], want[i], 1e-12);
        check_close("spent seed", dy[i], 0, 0);
    }
    return 0;
}
