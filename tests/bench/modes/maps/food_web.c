// Ecology: populations after a season of Lotka and Volterra's equations, by their interactions.
#include <stdlib.h>

void shape(int large, int *n, int *m)
{
    *m = large ? 20 : 5;
    *n = *m * *m;
}

void map(const double *x, double *y, int n, int m)
{
    double *growth = malloc(m * sizeof *growth);
    for (int i = 0; i < m; i++)
        y[i] = 1.0 / m;
    for (int step = 0; step < 60; step++) {
        for (int i = 0; i < m; i++) {
            growth[i] = 1;
            for (int j = 0; j < n / m; j++)
                growth[i] -= x[i * m + j] * y[j];
        }
        for (int i = 0; i < m; i++)
            y[i] += 0.05 * y[i] * growth[i];
    }
    free(growth);
}
