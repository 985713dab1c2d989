// Square, with time steps: the state of a chain of coupled pendulums, by its initial state.
#include <math.h>
#include <stdlib.h>
#include <string.h>

void shape(int large, int *n, int *m)
{
    *n = *m = large ? 128 : 16;
}

void map(const double *x, double *y, int n, int m)
{
    int count = n / 2;
    double *angle = malloc(n * sizeof *angle), *speed = angle + count;
    memcpy(angle, x, n * sizeof *angle);
    for (int step = 0; step < 100; step++) {
        for (int i = 1; i < count - 1; i++)
            speed[i] += 0.02 * (angle[i - 1] - 2 * angle[i] + angle[i + 1] - sin(angle[i]));
        for (int i = 0; i < count; i++)
            angle[i] += 0.02 * speed[i];
    }
    memcpy(y, angle, m * sizeof *y);
    free(angle);
}
