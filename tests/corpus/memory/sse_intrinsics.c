// SSE2 intrinsics: multiply, square root, maximum, unpack, and a blend made of comparison masks.
#include "check.h"

#include <emmintrin.h>

void __enzyme_autodiff(void *, ...);

enum { N = 12 };

static double paired(const double *x, int n)
{
    __m128d sum = _mm_setzero_pd(), one = _mm_set1_pd(1);
    for (int i = 0; i + 1 < n; i += 2) {
        __m128d v = _mm_loadu_pd(x + i), root = _mm_sqrt_pd(_mm_add_pd(one, _mm_mul_pd(v, v)));
        __m128d negative = _mm_cmplt_pd(v, _mm_setzero_pd());
        __m128d chosen = _mm_or_pd(_mm_and_pd(negative, root), _mm_andnot_pd(negative, v));
        sum = _mm_add_pd(sum, _mm_mul_pd(chosen, _mm_max_pd(v, _mm_set1_pd(-0.5))));
    }
    return _mm_cvtsd_f64(_mm_mul_sd(sum, _mm_unpackhi_pd(sum, sum)));
}

static volatile int count = N;
static double primal(double *x)
{
    return paired(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -2, 2, 45);
    __enzyme_autodiff((void *)paired, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
