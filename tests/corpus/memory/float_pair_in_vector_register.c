// A struct of two floats, which the ABI passes and returns as <2 x float>.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 6 };

typedef struct {
    float x, y;
} Pair;

__attribute__((noinline)) static Pair times(Pair a, Pair b)
{
    return (Pair){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

static double turned(const double *x, int n)
{
    Pair product = {0.25f, 0.125f};
    for (int i = 0; i + 1 < n; i += 2)
        product = times(product, (Pair){(float)x[i], (float)x[i + 1]});
    return product.x + 2 * product.y;
}

static volatile int count = N;
static double primal(double *x)
{
    return turned(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 8);
    __enzyme_autodiff((void *)turned, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient_within(primal, x, dx, N, 1e-2, 1e-3);
    return 0;
}
