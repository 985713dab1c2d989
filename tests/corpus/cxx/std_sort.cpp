// std::sort on more active values than its insertion-sort cut-off: gradients follow the
// permutation.
#include "check.h"

#include <algorithm>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 24;

static double ranked(const double *x, int n)
{
    std::vector<double> sorted(x, x + n);
    std::sort(sorted.begin(), sorted.end());
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += (i + 1) * sin(sorted[i]);
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return ranked(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -4, 4, 48);
    __enzyme_autodiff((void *)ranked, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
