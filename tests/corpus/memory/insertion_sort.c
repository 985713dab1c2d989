// The input is sorted in place: values only move, and gradients follow them back.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 10 };

static double weighted_ranks(double *x, int n)
{
    for (int i = 1; i < n; i++) {
        double key = x[i];
        int j = i;
        for (; j > 0 && x[j - 1] > key; j--)
            x[j] = x[j - 1];
        x[j] = key;
    }
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (i + 1) * x[i] * x[i];
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return weighted_ranks(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, -3, 3, 60);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)weighted_ranks, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
