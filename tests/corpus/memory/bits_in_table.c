// Words that hold addresses and floats by turns are tagged, and have their exponents changed.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

union word {
    double real;
    uint64_t bits;
};

static double total(const double *x, int n)
{
    double squares[N], sum = 0;
    union word words[2 * N], copies[2 * N];
    for (int i = 0; i < n; i++) {
        squares[i] = x[i] * x[i];
        words[i].real = x[i];
        words[n + i].bits = (uintptr_t)&squares[i] | 1;
    }
    memcpy(copies, words, 2 * n * sizeof *words);
    for (int i = 0; i < n; i++) {
        union word doubled = {.bits = copies[i].bits + (UINT64_C(1) << 52)};
        sum += doubled.real * *(double *)(copies[2 * n - 1 - i].bits - 1);
    }
    return sum;
}

static volatile int count = N;
static double primal(double *x)
{
    return total(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 4);
    __enzyme_autodiff((void *)total, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
