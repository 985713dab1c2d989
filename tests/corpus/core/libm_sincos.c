// sincos returns both of its results through pointers.
#define _GNU_SOURCE
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static double arm_reach(const double *x, int n)
{
    double angle = 0, east = 0, north = 0;
    for (int i = 0; i < n; i++) {
        double sine, cosine;
        angle += x[i];
        sincos(angle, &sine, &cosine);
        east += (i + 1) * cosine;
        north += (i + 1) * sine;
    }
    return east * east + 2 * north;
}

static volatile int count = N;
static double primal(double *x)
{
    return arm_reach(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 38);
    __enzyme_autodiff((void *)arm_reach, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
