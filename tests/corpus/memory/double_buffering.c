// Two buffers, one of them the input, swap roles by swapping pointers after each step.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 10 };

static double diffuse(double *x, int n)
{
    double *spare = malloc(n * sizeof *spare), *now = x, *next = spare;
    for (int step = 0; step < n / 2; step++) {
        for (int i = 0; i < n; i++)
            next[i] =
                now[i] + 0.2 * now[i] * (now[(i + 1) % n] - 2 * now[i] + now[(i + n - 1) % n]);
        double *old = now;
        now = next;
        next = old;
    }
    double result = now[1] * now[n / 2] + next[0];
    free(spare);
    return result;
}

static volatile int count = N;
static double primal(double *x)
{
    return diffuse(x, count);
}

int main(void)
{
    double x[N], work[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 68);
    memcpy(work, x, sizeof x);
    __enzyme_autodiff((void *)diffuse, enzyme_dup, work, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
