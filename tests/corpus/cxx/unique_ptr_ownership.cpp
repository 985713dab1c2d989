// Active arrays owned by unique_ptr, moved between owners and deleted before the function returns.
#include "check.h"

#include <memory>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 7;

__attribute__((noinline)) static std::unique_ptr<double[]> mixed(std::unique_ptr<double[]> in,
                                                                 int n)
{
    auto out = std::make_unique<double[]>(n);
    for (int i = 0; i < n; i++)
        out[i] += in[i] * sin(in[n - 1 - i]);
    return out;
}

static double owned(const double *x, int n)
{
    std::unique_ptr<double[]> values(new double[n]);
    for (int i = 0; i < n; i++)
        values[i] = x[i];
    for (int round = 0; round < 2; round++)
        values = mixed(std::move(values), n);
    auto sum = std::make_unique<double>(0);
    for (int i = 0; i < n; i++)
        *sum += values[i] * values[i];
    return *sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return owned(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 83);
    __enzyme_autodiff((void *)owned, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
