// A std::vector passed by reference, whose shadow is another vector of the same size.
#include "check.h"

#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 9;

static double chain_energy(const std::vector<double> &x)
{
    double sum = 0;
    for (size_t i = 1; i < x.size(); i++)
        sum += sqrt(1 + (x[i] - x[i - 1]) * (x[i] - x[i - 1])) * x[i];
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return chain_energy(std::vector<double>(x, x + count));
}

int main()
{
    std::vector<double> x(count), dx(count);
    check_fill(x.data(), N, 0.5, 1.5, 21);
    __enzyme_autodiff((void *)chain_energy, enzyme_dup, &x, &dx);
    check_close("shadow size", dx.size(), N, 0);
    check_gradient(primal, x.data(), dx.data(), N);
    return 0;
}
