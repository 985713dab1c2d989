// Active values in a std::map, whose tree is rebalanced and walked by library code with no body in
// sight.
#include "check.h"

#include <map>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 12;

static double binned(const double *x, int n)
{
    std::map<int, double> bins;
    for (int i = 0; i < n; i++)
        bins[i * 5 % 7] += x[i] * x[(i + 1) % n];
    bins.erase(3);
    double value = 0;
    for (const auto &[key, sum] : bins)
        value = 0.5 * value + sin(sum) * (key + 1);
    return value;
}

static volatile int count = N;
static double primal(double *x)
{
    return binned(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 64);
    __enzyme_autodiff((void *)binned, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
