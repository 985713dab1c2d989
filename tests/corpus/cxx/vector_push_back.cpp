// A std::vector that grows by push_back, so that its active elements move at each reallocation.
#include "check.h"

#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 11;

static double grown(const double *x, int n)
{
    std::vector<double> path;
    path.push_back(x[0]);
    for (int i = 1; i < n; i++)
        path.push_back(sin(path.back()) * x[i] + path[i / 2]);
    double sum = 0;
    for (double value : path)
        sum += value * value;
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return grown(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 16);
    __enzyme_autodiff((void *)grown, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
