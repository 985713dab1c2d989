// The output's adjoint is chosen after the forward half has run, from the output itself.
#include "check.h"

void *__enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);

enum { N = 6 };
static volatile int count = N;

static void layer(const double *x, double *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = sin(x[i]) * x[(i + 1) % n];
}

static double loss(double *x)
{
    double y[N], sum = 0;
    layer(x, y, N);
    for (int i = 0; i < N; i++)
        sum += y[i] * y[i];
    return sum;
}

int main(void)
{
    double x[N], dx[N] = {0}, y[N], dy[N] = {0};
    check_fill(x, N, 0.5, 1.5, 1);
    void *tape = __enzyme_augmentfwd((void *)layer, enzyme_dup, x, dx, enzyme_dup, y, dy,
                                     enzyme_const, count);
    for (int i = 0; i < N; i++) {
        check_close("dx before the reverse half", dx[i], 0, 0);
        dy[i] = 2 * y[i];
    }
    __enzyme_reverse((void *)layer, enzyme_dup, x, dx, enzyme_dup, y, dy, enzyme_const, count,
                     tape);
    check_gradient(loss, x, dx, N);
    for (int i = 0; i < N; i++)
        check_close("dy is consumed", dy[i], 0, 0);
    return 0;
}
