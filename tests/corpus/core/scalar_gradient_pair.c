// Two active scalars around a constant one: their gradients come back as a struct in registers.
#include "check.h"

typedef struct {
    double dx, dy;
} Gradient;
Gradient __enzyme_autodiff(void *, ...);

static double rosenbrock(double x, double steepness, double y)
{
    return (1 - x) * (1 - x) + steepness * (y - x * x) * (y - x * x);
}

static volatile double input[3] = {0.8, 10, 1.3};

int main(void)
{
    double x = input[0], k = input[1], y = input[2];
    Gradient g =
        __enzyme_autodiff((void *)rosenbrock, enzyme_out, x, enzyme_const, k, enzyme_out, y);
    check_close("dx", g.dx, -2 * (1 - x) - 4 * k * x * (y - x * x), 1e-12);
    check_close("dy", g.dy, 2 * k * (y - x * x), 1e-12);
    return 0;
}
