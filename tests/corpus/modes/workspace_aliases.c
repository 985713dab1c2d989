// Active data that is written through one constant pointer and read through another, and a second
// derivative through such a workspace, whose derivatives the inner request keeps in its table.
#include "check.h"

double __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

static volatile int count = 3;

__attribute__((noinline)) static double relay(double x, double *to, const double *from, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = i * x * x;
    return from[1] * from[n - 1];
}

#define WORKSPACE(w) enzyme_const, w, enzyme_const, w, enzyme_const, count

static double forward(double x, double *w)
{
    return __enzyme_fwddiff((void *)relay, x, 1.0, WORKSPACE(w));
}

static double reverse(double x, double *w)
{
    return __enzyme_autodiff((void *)relay, x, WORKSPACE(w));
}

int main(void)
{
    double w[3], x = 1.5, second = 24 * x * x;
    check_close("forward", forward(x, w), 8 * x * x * x, 1e-12);
    check_close("reverse", reverse(x, w), 8 * x * x * x, 1e-12);
    check_close("forward twice", __enzyme_fwddiff((void *)forward, x, 1.0, enzyme_const, w), second,
                1e-12);
    check_close("forward over reverse", __enzyme_fwddiff((void *)reverse, x, 1.0, enzyme_const, w),
                second, 1e-12);
    check_close("reverse over forward", __enzyme_autodiff((void *)forward, x, enzyme_const, w),
                second, 1e-12);
    check_close("reverse twice", __enzyme_autodiff((void *)reverse, x, enzyme_const, w), second,
                1e-12);
    return 0;
}
