// Doubles are copied into integer members, from one member to another, and out again.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 4 };
static volatile int count = N;

static double total(double *x)
{
    struct {
        uint32_t low, high;
    } words[N], reversed[N];
    int n = count;
    double y[N];
    memcpy(words, x, n * sizeof *x);
    for (int i = 0; i < n; i++) {
        reversed[i].low = words[n - 1 - i].low;
        reversed[i].high = words[n - 1 - i].high;
    }
    memcpy(y, reversed, n * sizeof *y);
    return y[0] * y[1] + y[2] * y[3] * y[3];
}

int main(void)
{
    double x[N] = {0.7, 1.3, 0.45, 2.1}, dx[N] = {0};
    __enzyme_autodiff((void *)total, enzyme_dup, x, dx);
    check_gradient(total, x, dx, N);
    return 0;
}
