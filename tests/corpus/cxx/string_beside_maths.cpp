// A std::string, built inside the function and long enough for the heap, steers the arithmetic.
#include "check.h"

#include <string>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 6;

static double labelled(const double *x, int n)
{
    std::string label = "run";
    double value = 1;
    for (int i = 0; i < n; i++) {
        label += "-step" + std::to_string(i * 7);
        if (label.back() == '4')
            value *= x[i];
        else
            value += sin(x[i] * value) / label.size();
    }
    return value;
}

static volatile int count = N;
static double primal(double *x)
{
    return labelled(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 29);
    __enzyme_autodiff((void *)labelled, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
