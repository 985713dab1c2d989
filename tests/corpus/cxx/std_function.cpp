// std::function holding active captures, both in its own small buffer and on the heap.
#include "check.h"

#include <functional>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 6;

__attribute__((noinline)) static double twice(const std::function<double(double)> &f, double v)
{
    return f(f(v));
}

static double composed(const double *x, int n)
{
    double a = x[0], b = x[1], c = x[2];
    std::function<double(double)> small = [a](double v) { return sin(a * v); };
    std::function<double(double)> large = [a, b, c](double v) { return a + b * v / (c + v * v); };
    double sum = 0;
    for (int i = 3; i < n; i++)
        sum += twice(i & 1 ? small : large, x[i]);
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return composed(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 6);
    __enzyme_autodiff((void *)composed, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
