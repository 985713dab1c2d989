// Read-only tables, one indexed by the input and one copied to start an active local array.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static const double heights[6] = {0, 0.8, 0.9, 0.1, -0.75, -1};

static double interpolated(const double *x, int n)
{
    double totals[4] = {0.5, 1.5, -0.25, 2};
    for (int i = 0; i < n; i++) {
        int cell = (int)x[i];
        double t = x[i] - cell;
        totals[i % 4] *= 1 + (1 - t) * heights[cell] + t * heights[cell + 1];
    }
    return totals[0] * totals[1] + totals[2] * totals[3];
}

static volatile int count = N;
static double primal(double *x)
{
    return interpolated(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0, 5, 78);
    __enzyme_autodiff((void *)interpolated, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
