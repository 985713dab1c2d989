// An active call inside a try block whose handler is never reached.
#include "check.h"

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 6;

struct OutOfRange {
    int index;
};

__attribute__((noinline)) static double root(double v, int index)
{
    if (v < 0)
        throw OutOfRange{index};
    return sqrt(v);
}

static double with_fallback(const double *x, int n)
{
    double value = 1;
    for (int i = 0; i < n; i++) {
        try {
            value = root(value + x[i], i) * x[i];
        } catch (const OutOfRange &error) {
            value = error.index;
        }
    }
    return value;
}

static volatile int count = N;
static double primal(double *x)
{
    return with_fallback(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 59);
    __enzyme_autodiff((void *)with_fallback, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
