// A buffer of active values starts null, doubles by realloc as it fills, and is shrunk at the end.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 13 };

static double appended(const double *x, int n)
{
    double *values = NULL;
    int capacity = 0;
    for (int i = 0; i < n; i++) {
        if (i == capacity) {
            capacity = capacity ? 2 * capacity : 1;
            values = realloc(values, capacity * sizeof *values);
        }
        values[i] = i ? sin(values[i - 1]) * x[i] + values[i / 2] : x[0];
    }
    values = realloc(values, n * sizeof *values);
    double result = values[n - 1] * values[1];
    free(values);
    return result;
}

static volatile int count = N;
static double primal(double *x)
{
    return appended(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 22);
    __enzyme_autodiff((void *)appended, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
