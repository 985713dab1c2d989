// Tall and dense: the potential of point charges at probes along a spiral, by the charges' places.
#include <math.h>

void shape(int large, int *n, int *m)
{
    *n = large ? 120 : 24;
    *m = large ? 600 : 60;
}

void map(const double *x, double *y, int n, int m)
{
    for (int i = 0; i < m; i++) {
        double probe[3] = {2 * cos(0.1 * i), 2 * sin(0.1 * i), (double)i / m}, sum = 0;
        for (int k = 0; k < n; k += 3) {
            double square = 0;
            for (int axis = 0; axis < 3; axis++)
                square += (x[k + axis] - probe[axis]) * (x[k + axis] - probe[axis]);
            sum += 1 / sqrt(square);
        }
        y[i] = sum;
    }
}
