// Each iteration of a sum copies the input into scratch memory and updates it in place.
#include "check.h"

void __enzyme_autodiff(void *, ...);

static volatile int length = 9;

static double f(double *x)
{
    int n = length;
    double *work = malloc(n * sizeof *work), sum = 0;
    for (int i = 0; i < n; i++) {
        memcpy(work, x, n * sizeof *work);
        for (int j = 1; j < n; j++)
            work[j] += sin(work[j] * work[j - 1] + i);
        sum += work[n - 1] * x[i];
    }
    free(work);
    return sum;
}

int main(void)
{
    double x[9], dx[9] = {0};
    check_fill(x, 9, 0.1, 0.5, 1);
    __enzyme_autodiff((void *)f, x, dx);
    check_gradient(f, x, dx, 9);
}
