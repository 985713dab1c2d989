// GCC vector types: lane-wise arithmetic, a shuffle that repeats a lane, and lanes set and read by
// a variable index.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 12 };

typedef double Lanes __attribute__((vector_size(4 * sizeof(double))));

static double lanes(const double *x, int n)
{
    Lanes state = {1, 0.5, -0.5, 2};
    for (int i = 0; i + 3 < n; i += 4) {
        Lanes v;
        memcpy(&v, x + i, sizeof v);
        state = state * v + __builtin_shufflevector(state, v, 3, 4, 4, 1) / (1 + v * v);
        state[i / 4 % 4] = sin(state[(i / 4 + 2) % 4]);
    }
    return state[0] * state[1] + state[2] * state[3];
}

static volatile int count = N;
static double primal(double *x)
{
    return lanes(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 3);
    __enzyme_autodiff((void *)lanes, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
