// Lambdas that capture active values by copy and by reference, one of them mutable.
#include "check.h"

void __enzyme_autodiff(void *, ...);

constexpr int N = 5;

template <typename F>
__attribute__((noinline)) static double midpoint(F f, double low, double high, int steps)
{
    double width = (high - low) / steps, sum = 0;
    for (int i = 0; i < steps; i++)
        sum += f(low + (i + 0.5) * width);
    return sum * width;
}

static double integral(const double *x, int n)
{
    double rate = x[0], seen = 0;
    auto wave = [rate, x, &seen](double t) {
        seen += t * rate;
        return exp(-rate * t) * sin(x[1] * t);
    };
    auto fading = [gain = x[2]](double t) mutable { return (gain *= 0.9) * t * t; };
    double sum = midpoint(wave, 0, x[3], n) + midpoint(fading, -x[3], x[4], n);
    return sum * seen;
}

static volatile int count = N;
static double primal(double *x)
{
    return integral(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 63);
    __enzyme_autodiff((void *)integral, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
