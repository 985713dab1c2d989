// Each link holds the distance from itself to a number in another block.
// REFUSE: distance from another block
#include "check.h"

void __enzyme_autodiff(void *, ...);

static volatile int count = 4;

static double f(double *x)
{
    intptr_t *links = malloc(4 * sizeof *links);
    double *values = malloc(4 * sizeof *values), sum = 0;
    for (int i = 0; i < count; i++) {
        values[i] = x[i] * x[0];
        links[i] = (intptr_t)&values[i] - (intptr_t)&links[i];
    }
    for (int i = 0; i < count; i++)
        sum += sin(*(double *)((intptr_t)&links[i] + links[i]));
    free(values);
    free(links);
    return sum;
}

int main(void)
{
    double x[4] = {0.7, 1.3, 0.45, 2.1}, dx[4] = {0};
    __enzyme_autodiff((void *)f, enzyme_dup, x, dx);
    return 0;
}
