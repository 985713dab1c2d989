// Finance: the prices of coupon bonds, by the knots of a curve of interest rates.
#include <math.h>

void shape(int large, int *n, int *m)
{
    *n = large ? 40 : 10;
    *m = large ? 500 : 30;
}

void map(const double *x, double *y, int n, int m)
{
    for (int bond = 0; bond < m; bond++) {
        int payments = 2 + 58 * bond / m;
        double price = 0;
        for (int k = 1; k <= payments; k++) {
            double position = (n - 1) * k / 61.0;
            int knot = (int)position;
            double rate = 0.05 * (x[knot] + (position - knot) * (x[knot + 1] - x[knot]));
            price += (k == payments ? 102 : 2) * exp(-rate * k / 2);
        }
        y[bond] = price;
    }
}
