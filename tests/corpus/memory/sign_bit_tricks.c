// A double's sign is flipped by xor and cleared by a mask, through a union with an integer.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 9 };

typedef union {
    double real;
    uint64_t bits;
} Word;

static double negate_if(double v, int flip)
{
    Word w = {v};
    w.bits ^= (uint64_t)flip << 63;
    return w.real;
}

static double magnitude(double v)
{
    Word w = {v};
    w.bits &= UINT64_MAX >> 1;
    return w.real;
}

static double signs(const double *x, int n)
{
    double sum = 0;
    for (int i = 1; i < n; i++)
        sum += negate_if(x[i], i & 1) * magnitude(x[i - 1]) + negate_if(sin(x[i]), 1);
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return signs(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -2, 2, 57);
    __enzyme_autodiff((void *)signs, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
