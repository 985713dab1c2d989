// The circular functions and their inverses, with atan2 active in both arguments.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double trig(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i + 1 < n; i++) {
        double a = x[i], b = x[i + 1];
        sum += sin(a) * cos(b) + tan(a * b) + asin(a) * acos(b) + atan(3 * a) + atan2(a + 1, b) -
               atan2(b - 1, a - 1);
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return trig(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -0.8, 0.8, 41);
    __enzyme_autodiff((void *)trig, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
