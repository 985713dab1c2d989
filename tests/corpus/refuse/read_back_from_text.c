// A number is printed in full, and parsed again.
// REFUSE: active data is written out and comes back
#include "check.h"

void __enzyme_autodiff(void *, ...);

static double restored(double *x)
{
    char text[32];
    snprintf(text, sizeof text, "%.17g", x[0] * x[1]);
    return strtod(text, NULL);
}

int main(void)
{
    double x[2] = {2, 3}, dx[2] = {0};
    __enzyme_autodiff((void *)restored, enzyme_dup, x, dx);
    return 0;
}
