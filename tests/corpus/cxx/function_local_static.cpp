// A function-local static table is first built, under its guard, during the gradient call.
#include "check.h"

#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 7;

static std::vector<double> make_weights(int n)
{
    std::vector<double> weights(n);
    for (int i = 0; i < n; i++)
        weights[i] = 1 + cos(0.4 * i);
    return weights;
}

static double weighted(const double *x, int n)
{
    static const std::vector<double> weights = make_weights(n);
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += sin(weights[i] * x[i]);
    return sum * sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return weighted(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 83);
    __enzyme_autodiff((void *)weighted, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
