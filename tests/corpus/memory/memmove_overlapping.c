// memmove between overlapping ranges, upward and downward.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 8 };

static double delay_line(double *x, int n)
{
    double sum = 0;
    for (int step = 0; step < n / 2; step++) {
        double feedback = sin(x[n - 1] * x[1]);
        memmove(x + 1, x, (n - 1) * sizeof *x);
        x[0] = feedback;
    }
    memmove(x, x + 2, (n - 2) * sizeof *x);
    for (int i = 0; i < n; i++)
        sum += (i + 1) * x[i] * x[i];
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return delay_line(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 79);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)delay_line, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
