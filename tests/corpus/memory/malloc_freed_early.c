// Each buffer of active values is freed, and its address likely reused, before the reverse sweep
// needs it.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

__attribute__((noinline)) static double *next_layer(const double *in, int n)
{
    double *out = malloc(n * sizeof *out);
    for (int i = 0; i < n; i++)
        out[i] = sin(in[i] * in[(i + 1) % n]) + 0.5;
    return out;
}

static double layers(const double *x, int n)
{
    double *values = next_layer(x, n);
    for (int depth = 0; depth < n / 2; depth++) {
        double *next = next_layer(values, n);
        free(values);
        values = next;
    }
    double result = values[0] * values[n / 2];
    free(values);
    return result;
}

static volatile int count = N;
static double primal(double *x)
{
    return layers(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 49);
    __enzyme_autodiff((void *)layers, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
