// The reverse sweep must use the numbers that rand gave the forward sweep, and draw no more.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double noisy(const double *x, int n)
{
    double value = 1;
    for (int i = 0; i < n; i++) {
        double noise = rand() / (double)RAND_MAX;
        if (rand() % 4)
            value += sin(noise * x[i] * value);
    }
    return value;
}

static volatile int count = N;

static double primal(double *x)
{
    srand(42);
    return noisy(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 15);
    primal(x);
    int next = rand();
    srand(42);
    __enzyme_autodiff((void *)noisy, enzyme_dup, x, dx, enzyme_const, count);
    check_close("next draw", rand(), next, 0);
    check_gradient(primal, x, dx, N);
    return 0;
}
