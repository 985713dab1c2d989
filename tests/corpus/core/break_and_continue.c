// Loops counting down and by twos, left by break and cut short by continue at input-dependent
// points.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 12 };

static double budgeted(const double *x, int n)
{
    double total = 0;
    for (int i = n - 1; i >= 0; i--) {
        if (x[i] < 0.7)
            continue;
        double run = x[i];
        for (int j = i % 2; j < n; j += 2) {
            if (j == i)
                continue;
            run += sin(run * x[j]) * 0.3 + 0.4;
            if (run > 2.6)
                break;
        }
        total += run * x[i];
        if (total > 15)
            break;
    }
    return total;
}

static volatile int count = N;
static double primal(double *x)
{
    return budgeted(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 51);
    __enzyme_autodiff((void *)budgeted, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
