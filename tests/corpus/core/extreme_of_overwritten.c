// A running maximum takes a value that was loaded before the loop, and has been overwritten since.
#include "check.h"

double __enzyme_autodiff(void *, ...);

static volatile int rounds = 5;

static double model(double *x)
{
    double kept = x[1], top = x[0], sum = 0;
    x[1] = 3;
    for (int i = 0, n = rounds; i < n; i++) {
        top = top > kept ? top : kept;
        sum += sin(x[2] * i);
    }
    return top * sum;
}

int main(void)
{
    double point[] = {0.5, 0.9, 0.7}, x[] = {0.5, 0.9, 0.7}, dx[3] = {0};
    __enzyme_autodiff((void *)model, x, dx);
    check_gradient(model, point, dx, 3);
    return 0;
}
