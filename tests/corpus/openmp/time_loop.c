// Two parallel loops inside a serial time loop: each step overwrites the state that the last one
// read.
// FLAGS: -fopenmp
#include "check.h"
#include <omp.h>

void __enzyme_autodiff(void *, ...);

enum { N = 21, STEPS = 6 };
static volatile int count = N, steps = STEPS;

static double evolve(double *u, int n, int rounds)
{
    double *next = malloc(n * sizeof *next);
    for (int step = 0; step < rounds; step++) {
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            next[i] =
                u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]) - 0.1 * u[i] * (u[i + 1] - u[i - 1]);
#pragma omp parallel for
        for (int i = 1; i < n - 1; i++)
            u[i] = next[i];
    }
    free(next);
    double energy = 0;
    for (int i = 0; i < n; i++)
        energy += u[i] * u[i];
    return energy;
}

static double primal(double *u)
{
    return evolve(u, N, STEPS);
}

int main(void)
{
    double u[N], work[N], du[N] = {0};
    omp_set_num_threads(4);
    check_fill(u, N, -1, 1, 1);
    memcpy(work, u, sizeof u);
    __enzyme_autodiff((void *)evolve, enzyme_dup, work, du, enzyme_const, count, enzyme_const,
                      steps);
    omp_set_num_threads(1);
    check_gradient(primal, u, du, N);
    return 0;
}
