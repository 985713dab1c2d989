// Bounds checks and a throw that never fire, in a function with destructors to run if they did.
#include "check.h"

#include <stdexcept>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 7;

__attribute__((noinline)) static double checked_log(double v)
{
    if (v <= 0)
        throw std::domain_error("log of a value that is not positive");
    return log(v);
}

static double checked(const double *x, int n)
{
    std::vector<double> values(x, x + n);
    for (int i = 1; i < n; i++)
        values.at(i) = values.at(i) * checked_log(1 + values.at(i - 1)) + 0.5;
    return values.at(n - 1);
}

static volatile int count = N;
static double primal(double *x)
{
    return checked(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 76);
    __enzyme_autodiff((void *)checked, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
