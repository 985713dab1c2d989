// Single precision throughout, by a scalar and by an array, through two markers with suffixed
// names.
#include "check.h"

enum { N = 19 };

float __enzyme_autodiff_scalar(void *, float);
void __enzyme_autodiff_array(void *, ...);

static float swish(float x)
{
    return x / (1 + expf(-x));
}

static float total(const float *x, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += swish(x[i]) + sqrtf(2 + sinf(x[i]));
    return sum;
}

static double swish_slope(double x)
{
    double s = 1 / (1 + exp(-x));
    return s + x * s * (1 - s);
}

static volatile int count = N;

int main(void)
{
    double wide[N];
    float x[N], dx[N] = {0};
    check_fill(wide, N, -2, 2, 3);
    for (int i = 0; i < count; i++)
        x[i] = (float)wide[i];
    check_close("scalar", __enzyme_autodiff_scalar((void *)swish, x[0]), swish_slope(x[0]), 1e-4);
    __enzyme_autodiff_array((void *)total, enzyme_dup, x, dx, enzyme_const, count);
    for (int i = 0; i < N; i++)
        check_close("array", dx[i], swish_slope(x[i]) + cos(x[i]) / (2 * sqrt(2 + sin(x[i]))),
                    1e-4);
    return 0;
}
