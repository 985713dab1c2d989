// std::complex products, quotients, exp, polar, abs and norm.
#include "check.h"

#include <complex>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 8;

static double response(const double *x, int n)
{
    std::complex<double> z(1, 0.5);
    for (int i = 0; i + 1 < n; i += 2) {
        std::complex<double> pole(x[i], x[i + 1]);
        z = z * std::polar(x[i], x[i + 1]) / (pole + 1.0) + std::exp(-pole);
    }
    return std::abs(z) + std::norm(z) * z.imag();
}

static volatile int count = N;
static double primal(double *x)
{
    return response(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 51);
    __enzyme_autodiff((void *)response, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
