// The target of a call is guessed from its type, which a function that holds a request has too.
#include "check.h"

double __enzyme_autodiff(void *, ...);

static double (*volatile chosen)(double), (*volatile slope_of)(double);

static double model(double x)
{
    return x * chosen(x);
}

static double square(double x)
{
    return x * x;
}

static double slope(double x)
{
    return x * __enzyme_autodiff((void *)model, 2.0);
}

int main(void)
{
    chosen = square;
    slope_of = slope;
    check_close("slope", slope_of(2), 24, 1e-12);
    return 0;
}
