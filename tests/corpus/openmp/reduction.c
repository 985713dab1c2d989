// A reduction clause on a sum, whose result is then used nonlinearly.
// FLAGS: -fopenmp
#include "check.h"
#include <omp.h>

void __enzyme_autodiff(void *, ...);

enum { N = 1003 };
static volatile int count = N;

static double log_sum_exp(const double *x, int n)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += exp(x[i]);
    return log(sum);
}

int main(void)
{
    static double x[N], dx[N];
    double sum = 0;
    omp_set_num_threads(4);
    check_fill(x, N, -1, 1, 1);
    __enzyme_autodiff((void *)log_sum_exp, enzyme_dup, x, dx, enzyme_const, count);
    for (int i = 0; i < N; i++)
        sum += exp(x[i]);
    for (int i = 0; i < N; i++)
        check_close("dx", dx[i], exp(x[i]) / sum, 1e-9);
    return 0;
}
