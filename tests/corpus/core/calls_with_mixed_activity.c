// The same callees get active and constant arguments in turn, and the caller overwrites what they
// read.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static const double axis[N] = {0.5, -0.25, 0.125, 0.75, -0.5, 0.25};

__attribute__((noinline)) static double dot(const double *a, const double *b, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

__attribute__((noinline)) static void add_scaled(double *y, double scale, const double *v, int n)
{
    for (int i = 0; i < n; i++)
        y[i] += scale * v[i];
}

static double project(double *x, int n)
{
    double before = dot(x, x, n);
    add_scaled(x, -dot(axis, x, n) / dot(axis, axis, n), axis, n);
    add_scaled(x, 0.1 * before, x, n);
    return dot(x, x, n) / before;
}

static volatile int count = N;
static double primal(double *x)
{
    return project(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 48);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)project, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
