// Active values are written to std::cout and to a string stream as they are computed.
#include "check.h"

#include <iomanip>
#include <iostream>
#include <sstream>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 4;

static double logged(const double *x, int n)
{
    std::ostringstream trace;
    double value = 1;
    for (int i = 0; i < n; i++) {
        value = value * x[i] + cos(value);
        trace << std::setprecision(3) << value << ' ';
    }
    std::cout << trace.str() << "gives " << value << std::endl;
    return value * value;
}

static volatile int count = N;
static double primal(double *x)
{
    return logged(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 55);
    __enzyme_autodiff((void *)logged, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
