// A loop that could be reversed as it runs allocates rows for later, or frees earlier ones.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { MOST = 9 };
static volatile int length = MOST;

__attribute__((noinline)) static double *new_row(int n)
{
    return calloc(n, sizeof(double));
}

static double allocating(double *x)
{
    int n = length;
    double **rows = malloc(n * sizeof *rows), sum = 0, rest = 0;
    for (int i = 0; i < n; i++) {
        rows[i] = i % 2 ? new_row(n) : calloc(n, sizeof(double));
        sum += sin(x[i]);
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            rows[i][j] += x[i] * x[j] + j;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            rest += rows[i][j] * rows[j][i] * (i + 1);
    for (int i = 0; i < n; i++)
        free(rows[i]);
    free(rows);
    return sum + rest;
}

static double freeing(double *x)
{
    int n = length;
    double **rows = malloc(n * sizeof *rows), sum = 0, rest = 0;
    for (int i = 0; i < n; i++) {
        rows[i] = new_row(n);
        for (int j = 0; j < n; j++)
            rows[i][j] = i + j * j + 1;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            rest = 0.9 * rest + rows[i][j] * x[j];
    for (int i = 0; i < n; i++) {
        sum += sin(x[i]) * rows[i][1];
        free(rows[i]);
    }
    free(rows);
    return sum + rest;
}

int main(void)
{
    double x[MOST], first[MOST] = {0}, second[MOST] = {0};
    check_fill(x, MOST, 0.1, 0.5, 1);
    __enzyme_autodiff((void *)allocating, x, first);
    check_gradient(allocating, x, first, MOST);
    __enzyme_autodiff((void *)freeing, x, second);
    check_gradient(freeing, x, second, MOST);
}
