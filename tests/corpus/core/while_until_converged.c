// A Newton iteration inside a counted loop: its trip count is known only when it ends.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

static double kepler(const double *x, int n)
{
    double sum = 0, eccentricity = 0.5 * x[0];
    for (int i = 1; i < n; i++) {
        double anomaly = 3, step = 1;
        while (fabs(step) > 1e-11) {
            step =
                (anomaly - eccentricity * sin(anomaly) - x[i]) / (1 - eccentricity * cos(anomaly));
            anomaly -= step;
        }
        sum += cos(anomaly);
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return kepler(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 62);
    __enzyme_autodiff((void *)kepler, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
