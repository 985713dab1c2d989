// A variable-length array of a new size in each iteration, at the same stack address.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

static double windows(const double *x, int n)
{
    double total = 0.2;
    for (int size = 1; size <= n; size++) {
        double window[size];
        for (int i = 0; i < size; i++)
            window[i] = sin(x[i] + total);
        for (int i = 0; i < size; i++)
            total += 0.1 * window[i] * window[size - 1 - i];
    }
    return total;
}

static volatile int count = N;
static double primal(double *x)
{
    return windows(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 29);
    __enzyme_autodiff((void *)windows, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
