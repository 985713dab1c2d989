// A call that may throw returns a short vector, in a function that has only such vectors.
// FLAGS: -mavx2
// LEVELS: O2
#include "check.h"

#include <stdexcept>

void __enzyme_autodiff(void *, ...);

typedef double Pair __attribute__((vector_size(16)));

// Recursive, so that it is not inlined.
__attribute__((noinline)) static Pair power(Pair base, int exponent)
{
    if (exponent < 0)
        throw std::domain_error("negative exponent");
    return exponent < 2 ? base : power(base, exponent / 2) * power(base, exponent - exponent / 2);
}

static volatile int exponent = 3;

static double product(double *x)
{
    try {
        Pair p = power(Pair{x[0], x[1]}, exponent);
        p = p * p + p;
        return p[0] * p[1];
    } catch (const std::domain_error &) {
        return 0;
    }
}

int main()
{
    double x[] = {0.7, 1.3}, dx[2] = {};
    __enzyme_autodiff((void *)product, enzyme_dup, x, dx);
    check_gradient(product, x, dx, 2);
}
