// alloca in a loop: each block stays live and is read by the next iteration.
#include "check.h"

#include <alloca.h>

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static double differences(const double *x, int n)
{
    const double *above = x;
    for (int size = n - 1; size > 0; size--) {
        double *row = alloca(size * sizeof *row);
        for (int i = 0; i < size; i++)
            row[i] = above[i] * cos(above[i + 1]) + 0.5;
        above = row;
    }
    return above[0];
}

static volatile int count = N;
static double primal(double *x)
{
    return differences(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.2, 1, 5);
    __enzyme_autodiff((void *)differences, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
