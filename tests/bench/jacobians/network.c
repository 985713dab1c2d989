// Wide: the outputs of a network with one hidden layer, by its weights.
#include <math.h>
#include <stdlib.h>

enum { FEATURES = 32 };

void shape(int large, int *n, int *m)
{
    *m = large ? 16 : 8;
    *n = (large ? 256 : 24) * (FEATURES + *m);
}

void map(const double *x, double *y, int n, int m)
{
    int units = n / (FEATURES + m);
    const double *second = x + units * FEATURES;
    double *hidden = malloc(units * sizeof *hidden);
    for (int u = 0; u < units; u++) {
        double sum = 0;
        for (int k = 0; k < FEATURES; k++)
            sum += x[u * FEATURES + k] * (k % 5 - 2) / 4;
        hidden[u] = tanh(sum);
    }
    for (int i = 0; i < m; i++) {
        double sum = 0;
        for (int u = 0; u < units; u++)
            sum += second[i * units + u] * hidden[u];
        y[i] = sum;
    }
    free(hidden);
}
