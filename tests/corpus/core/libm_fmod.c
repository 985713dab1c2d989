// fmod, active in both arguments, with either sign of each.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double wrapped(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i + 1 < n; i++) {
        double angle = (i & 1 ? -7.3 : 7.3) * x[i], period = i & 2 ? -x[i + 1] : x[i + 1];
        sum += (i + 1) * sin(fmod(angle, period));
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return wrapped(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 1, 2, 49);
    __enzyme_autodiff((void *)wrapped, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
