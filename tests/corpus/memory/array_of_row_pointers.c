// A matrix as a heap array of heap rows; elimination pivots by swapping the row pointers.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 16 };

static double determinant(const double *x, int n)
{
    int side = n / 4;
    double **rows = malloc(side * sizeof *rows), result = 1;
    for (int i = 0; i < side; i++) {
        rows[i] = malloc(side * sizeof **rows);
        for (int j = 0; j < side; j++)
            rows[i][j] = x[i * side + j];
    }
    for (int k = 0; k < side; k++) {
        for (int i = k + 1; i < side; i++)
            if (fabs(rows[i][k]) > fabs(rows[k][k])) {
                double *row = rows[i];
                rows[i] = rows[k];
                rows[k] = row;
                result = -result;
            }
        result *= rows[k][k];
        for (int i = k + 1; i < side; i++) {
            double factor = rows[i][k] / rows[k][k];
            for (int j = k; j < side; j++)
                rows[i][j] -= factor * rows[k][j];
        }
    }
    for (int i = 0; i < side; i++)
        free(rows[i]);
    free(rows);
    return result;
}

static volatile int count = N;
static double primal(double *x)
{
    return determinant(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -1, 1, 37);
    __enzyme_autodiff((void *)determinant, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
