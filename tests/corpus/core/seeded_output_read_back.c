// A seeded output that the function reads back, so each seed gathers adjoints from later elements.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

static void recurrence(const double *x, double *y, int n)
{
    y[0] = x[0] * x[0];
    for (int i = 1; i < n; i++)
        y[i] = sin(y[i - 1]) * x[i] + y[i / 2];
}

static volatile int count = N;
static double seed[N];

static double primal(double *x)
{
    double y[N], sum = 0;
    recurrence(x, y, count);
    for (int i = 0; i < N; i++)
        sum += seed[i] * y[i];
    return sum;
}

int main(void)
{
    double x[N], dx[N] = {0}, y[N] = {0}, dy[N];
    check_fill(x, N, 0.5, 1.5, 9);
    check_fill(seed, N, -1, 1, 10);
    memcpy(dy, seed, sizeof dy);
    __enzyme_autodiff((void *)recurrence, enzyme_dup, x, dx, enzyme_dup, y, dy, enzyme_const,
                      count);
    check_gradient(primal, x, dx, N);
    return 0;
}
