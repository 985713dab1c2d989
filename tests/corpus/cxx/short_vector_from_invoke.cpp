// A call that may throw returns a short vector or its address, in a function that has only such
// vectors.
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

__attribute__((noinline)) static Pair *last(Pair *pairs, int count)
{
    if (count < 1)
        throw std::domain_error("no pairs");
    return count < 2 ? pairs : last(last(pairs, count / 2), count - count / 2);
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

static double product_in_memory(double *x)
{
    try {
        Pair pair = {x[0], x[1]}, *p = last(&pair, exponent);
        *p = *p * *p + *p;
        return pair[0] * pair[1];
    } catch (const std::domain_error &) {
        return 0;
    }
}

int main()
{
    double x[] = {0.7, 1.3}, dx[2] = {};
    __enzyme_autodiff((void *)product, enzyme_dup, x, dx);
    check_gradient(product, x, dx, 2);
    dx[0] = dx[1] = 0;
    __enzyme_autodiff((void *)product_in_memory, enzyme_dup, x, dx);
    check_gradient(product_in_memory, x, dx, 2);
}
