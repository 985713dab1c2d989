// Active values in a std::unordered_map that is rehashed as it grows.
#include "check.h"

#include <unordered_map>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 20;

static double sparse_square(const double *x, int n)
{
    std::unordered_map<int, double> entries;
    for (int i = 0; i < n; i++)
        entries[i * i % 101] += sin(x[i]);
    double sum = 0;
    for (const auto &[key, value] : entries) {
        auto next = entries.find(key + 1);
        sum += value * (next == entries.end() ? value : next->second);
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return sparse_square(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 82);
    __enzyme_autodiff((void *)sparse_square, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
