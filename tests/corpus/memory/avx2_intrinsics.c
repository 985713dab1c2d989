// AVX2 intrinsics: a gather with a repeated index, a masked load of the tail, FMA and a horizontal
// add.
// FLAGS: -mavx2 -mfma
#include "check.h"

#include <immintrin.h>

void __enzyme_autodiff(void *, ...);

enum { N = 11 };

static double gathered(const double *x, int n)
{
    __m256d sum = _mm256_setzero_pd();
    for (int i = 0; i < n; i += 4) {
        __m256i inside =
            _mm256_cmpgt_epi64(_mm256_set1_epi64x(n - i), _mm256_setr_epi64x(0, 1, 2, 3));
        __m256d far = _mm256_i32gather_pd(x, _mm_setr_epi32(n - 1 - i, 1, 1, i / 2), sizeof *x);
        sum = _mm256_fmadd_pd(_mm256_maskload_pd(x + i, inside), far, sum);
    }
    __m256d pairs = _mm256_hadd_pd(sum, sum);
    return _mm256_cvtsd_f64(pairs) * _mm_cvtsd_f64(_mm256_extractf128_pd(pairs, 1));
}

static volatile int count = N;
static double primal(double *x)
{
    return gathered(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 21);
    __enzyme_autodiff((void *)gathered, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
