// Nonlinear Gauss-Seidel sweeps over a grid: each cell reads two new neighbours and two old ones.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 30 };

static double relax(double *u, int n)
{
    int columns = n / 5, rows = n / columns;
    for (int sweep = 0; sweep < n / 10; sweep++)
        for (int r = 1; r + 1 < rows; r++)
            for (int c = 1; c + 1 < columns; c++) {
                double *cell = &u[r * columns + c];
                *cell = 0.25 * (cell[-1] * cell[1] + cell[-columns] * cell[columns]) + 0.4 * *cell;
            }
    double energy = 0;
    for (int i = 0; i < n; i++)
        energy += u[i] * u[i];
    return energy;
}

static volatile int count = N;
static double primal(double *x)
{
    return relax(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 56);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)relax, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
