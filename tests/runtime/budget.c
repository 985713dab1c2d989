// The whole tape would take 1.6 GB, a hundred times the budget, and the process may have 64 MB.
// RUN: %cc -O2 -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll --tape-budget=16M -o %t.grad.ll
// RUN: %cc -O2 %t.grad.ll -lm -o %t && %t
#include "check.h"

#include <sys/resource.h>

void __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

enum { CELLS = 1000 };
static volatile int cells = CELLS, steps = 200000;

static void decay(const double *x, double *result, int n, int count)
{
    double *u = malloc(n * sizeof *u);
    memcpy(u, x, n * sizeof *u);
    for (int step = 0; step < count; step++)
        for (int i = 0; i < n; i++)
            u[i] -= 1e-5 * u[i] * u[i] * x[i];
    *result = u[0] * u[n - 1];
    free(u);
}

int main(void)
{
    static double x[CELLS], dx[CELLS], direction[CELLS];
    double result, seed = 1, slope, along = 0;
    setrlimit(RLIMIT_DATA, &(struct rlimit){64 << 20, 64 << 20});
    check_fill(x, CELLS, 0.5, 1.5, 1);
    check_fill(direction, CELLS, -1, 1, 2);
    __enzyme_autodiff((void *)decay, x, dx, &result, &seed, cells, steps);
    __enzyme_fwddiff((void *)decay, x, direction, &result, &slope, cells, steps);
    for (int i = 0; i < CELLS; i++)
        along += dx[i] * direction[i];
    check_close("the slope", along, slope, 1e-9);
    return slope == 0;
}
