// One scalar argument with no activity marker: the call returns the derivative.
#include "check.h"

double __enzyme_autodiff(void *, ...);

static double rational(double x)
{
    return (x * x - 3 * x) / (1 + x * x);
}

static volatile double input = 0.7;

int main(void)
{
    double x = input, below = 1 + x * x;
    double want = ((2 * x - 3) * below - (x * x - 3 * x) * 2 * x) / (below * below);
    check_close("derivative", __enzyme_autodiff((void *)rational, x), want, 1e-12);
    return 0;
}
