// Printing and counting in the primal happen exactly once, though the reverse sweep needs the
// count.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 5 };

static FILE *journal;
static int calls;

__attribute__((noinline)) static double traced(double v)
{
    calls++;
    fprintf(journal, "%6.3f\n", v);
    return sin(calls * v);
}

static double total(const double *x, int n)
{
    double product = 1;
    for (int i = 0; i < n; i++)
        product *= 2 + traced(x[i]);
    printf("product %g\n", product);
    return product;
}

static volatile int count = N;

static double primal(double *x)
{
    calls = 0;
    return total(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 14);
    if (!(journal = tmpfile()))
        return 2;
    __enzyme_autodiff((void *)total, enzyme_dup, x, dx, enzyme_const, count);
    check_close("calls", calls, N, 0);
    check_close("bytes printed", ftell(journal), 7 * N, 0);
    check_gradient(primal, x, dx, N);
    return 0;
}
