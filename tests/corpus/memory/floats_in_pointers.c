// An array of void pointers is given doubles to keep.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 4 };
static volatile int count = N;

union item {
    double real;
    void *pointer;
};

static double total(double *x)
{
    void *items[N];
    for (int i = 0; i < count; i++)
        items[i] = (union item){.real = x[i] * x[0]}.pointer;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += sin((union item){.pointer = items[i]}.real);
    return sum;
}

int main(void)
{
    double x[N] = {0.7, 1.3, 0.45, 2.1}, dx[N] = {0};
    __enzyme_autodiff((void *)total, enzyme_dup, x, dx);
    check_gradient(total, x, dx, N);
    return 0;
}
