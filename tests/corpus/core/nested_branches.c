// Nested branches and short-circuit conditions that depend on the input and on the running value.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 24 };

static double regimes(const double *x, int n)
{
    double state = 0.3;
    for (int i = 1; i < n; i++) {
        if (x[i] > 0 && x[i - 1] > 0) {
            if (state > x[i])
                state = 0.5 * state + log(1 + x[i]);
            else
                state += x[i] * x[i - 1];
        } else if (x[i] < -1 || state < 0) {
            state = 0.8 * state + exp(x[i]);
        } else {
            state -= sin(x[i] * x[i - 1]);
        }
    }
    return state;
}

static volatile int count = N;
static double primal(double *x)
{
    return regimes(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -2, 2, 72);
    __enzyme_autodiff((void *)regimes, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
