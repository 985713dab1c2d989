// sqrt, log and a division sit in an arm not taken at 0 or below; made a select, it must not leak a
// NaN.
// FLAGS: -fno-math-errno
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 17 };

static double guarded(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        double v = x[i];
        sum += v > 0.25 ? sqrt(v) : v;
        sum += v > 0.25 ? v * log(v) : 2 * v;
        sum += v > 0.25 ? 1 / v : 3 * v;
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return guarded(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    for (int i = 0; i < N; i++)
        x[i] = i % 4 - 1;
    __enzyme_autodiff((void *)guarded, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
