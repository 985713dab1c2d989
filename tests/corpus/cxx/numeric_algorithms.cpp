// transform, accumulate, partial_sum, reverse, inner_product and max_element over a vector.
#include "check.h"

#include <algorithm>
#include <numeric>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 10;

static double moments(const double *x, int n)
{
    std::vector<double> centred(n), running(n);
    double mean = std::accumulate(x, x + n, 0.0) / n;
    std::transform(x, x + n, centred.begin(), [mean](double v) { return sin(v - mean); });
    std::partial_sum(centred.begin(), centred.end(), running.begin());
    std::reverse(running.begin(), running.end());
    double overlap = std::inner_product(centred.begin(), centred.end(), running.begin(), 0.0);
    return overlap + *std::max_element(centred.begin(), centred.end());
}

static volatile int count = N;
static double primal(double *x)
{
    return moments(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 4);
    __enzyme_autodiff((void *)moments, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
