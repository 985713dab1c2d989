// Tall: a spectrum as a sum of Gaussian peaks, by their heights, places and widths.
#include <math.h>

void shape(int large, int *n, int *m)
{
    *n = large ? 48 : 15;
    *m = large ? 4000 : 200;
}

void map(const double *x, double *y, int n, int m)
{
    for (int i = 0; i < m; i++) {
        double sum = 0;
        for (int k = 0; k < n; k += 3) {
            double distance = ((double)i / m - x[k + 1]) / x[k + 2];
            sum += x[k] * exp(-distance * distance);
        }
        y[i] = sum;
    }
}
