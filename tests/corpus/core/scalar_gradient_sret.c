// Four active scalars, one unused: their gradients come back as a struct through a hidden pointer.
#include "check.h"

typedef struct {
    double da, db, dunused, dc;
} Gradient;
Gradient __enzyme_autodiff(void *, ...);

static double blend(double a, double b, double unused, double c)
{
    (void)unused;
    return a * b / c - b * b;
}

static volatile double input[4] = {0.8, -1.7, 5, 1.3};

int main(void)
{
    double a = input[0], b = input[1], unused = input[2], c = input[3];
    Gradient g = __enzyme_autodiff((void *)blend, a, b, unused, c);
    check_close("da", g.da, b / c, 1e-12);
    check_close("db", g.db, a / c - 2 * b, 1e-12);
    check_close("dunused", g.dunused, 0, 0);
    check_close("dc", g.dc, -a * b / (c * c), 1e-12);
    return 0;
}
