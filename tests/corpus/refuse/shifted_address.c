// Addresses are shifted to make room for a tag.
// REFUSE: multiplied, divided or shifted
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 4 };
static volatile int count = N;

static double total(double *x)
{
    uint64_t handles[N];
    for (int i = 0; i < count; i++)
        handles[i] = (uintptr_t)&x[i] << 3 | i;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += sin(*(double *)(handles[i] >> 3));
    return sum;
}

int main(void)
{
    double x[N] = {0.7, 1.3, 0.45, 2.1}, dx[N] = {0};
    __enzyme_autodiff((void *)total, enzyme_dup, x, dx);
    check_gradient(total, x, dx, N);
    return 0;
}
