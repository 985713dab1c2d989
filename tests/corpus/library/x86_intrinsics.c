// The SSE and AVX intrinsics that LLVM keeps as intrinsics.
// FLAGS: -mavx2 -mfma
#include "cases.h"

#include <immintrin.h>

#define LANES(name, vector, scalar, lanes, first)                                                  \
    static inline vector name(const double *x)                                                     \
    {                                                                                              \
        vector v;                                                                                  \
        for (int i = 0; i < lanes; i++)                                                            \
            v[i] = (scalar)x[first + i];                                                           \
        return v;                                                                                  \
    }
#define SHAPE(suffix, vector, scalar, lanes)                                                       \
    LANES(first_##suffix, vector, scalar, lanes, 0)                                                \
    LANES(second_##suffix, vector, scalar, lanes, 8)                                               \
    static inline double weigh_##suffix(vector v)                                                  \
    {                                                                                              \
        double sum = 0;                                                                            \
        for (int i = 0; i < lanes; i++)                                                            \
            sum += sin(v[i] + (double)i);                                                          \
        return sum;                                                                                \
    }

SHAPE(d2, __m128d, double, 2)
SHAPE(d4, __m256d, double, 4)
SHAPE(f4, __m128, float, 4)
SHAPE(f8, __m256, float, 8)

#define VECTOR_CASE(precision, shape, name, ...)                                                   \
    CASE_IN(precision, name##_##shape)                                                             \
    {                                                                                              \
        __auto_type a = first_##shape(x);                                                          \
        __auto_type b = second_##shape(x);                                                         \
        return weigh_##shape(__VA_ARGS__) + a[0] * b[0];                                           \
    }
#define D2(...) VECTOR_CASE(IN_DOUBLE, d2, __VA_ARGS__)
#define D4(...) VECTOR_CASE(IN_DOUBLE, d4, __VA_ARGS__)
#define F4(...) VECTOR_CASE(IN_FLOAT, f4, __VA_ARGS__)
#define F8(...) VECTOR_CASE(IN_FLOAT, f8, __VA_ARGS__)
#define ALL_SHAPES(name, ...)                                                                      \
    D2(name, _mm_##name##_pd(__VA_ARGS__))                                                         \
    D4(name, _mm256_##name##_pd(__VA_ARGS__))                                                      \
    F4(name, _mm_##name##_ps(__VA_ARGS__))                                                         \
    F8(name, _mm256_##name##_ps(__VA_ARGS__))

ALL_SHAPES(min, a, b)
ALL_SHAPES(max, a, b)
ALL_SHAPES(hadd, a, b)
ALL_SHAPES(hsub, a, b)
ALL_SHAPES(addsub, a, b)
ALL_SHAPES(fmaddsub, a, b, a)
ALL_SHAPES(blendv, a, b, a - b)

D2(lowest, _mm_min_sd(a, b) * _mm_max_sd(b, a) + _mm_floor_sd(a, 3 * b))
F4(lowest, _mm_min_ss(a, b) * _mm_max_ss(b, a) + _mm_ceil_ss(a, 3 * b))
D4(rounded, a *_mm256_floor_pd(3 * b) + b * _mm256_round_pd(5 * a, _MM_FROUND_TO_NEAREST_INT))
D2(rounded, a *_mm_round_pd(-3 * b, _MM_FROUND_TO_ZERO) + b * _mm_round_pd(5 * a, _MM_FROUND_RINT))
D2(compared, _mm_and_pd(_mm_cmplt_sd(a, a + b), b) * _mm_setr_pd(1, 0))
D2(tested, a *(double)(_mm_movemask_pd(a - b) + _mm_comilt_sd(a, b) + _mm_cvtsd_si32(9 * b)))
D4(converted, a *_mm256_cvtepi32_pd(_mm256_cvttpd_epi32(9 * b)))
D2(dot, _mm_dp_pd(a, b, 0x31) + _mm_dp_pd(a, a, 0x22))
F4(dot, _mm_dp_ps(a, b, 0x7d))
F8(dot, _mm256_dp_ps(a, b, 0xe6))
F4(inserted, _mm_insert_ps(a, b, 0x98))
D4(permuted, _mm256_permutevar_pd(a, _mm256_setr_epi64x(count / 8, 1, 0, 3)))
F8(permuted, _mm256_permutevar_ps(a, _mm256_setr_epi32(count + 3, 1, 1, 0, 2, 7, 0, 1)))
F8(crossed, _mm256_permutevar8x32_ps(a, _mm256_setr_epi32(count + 6, 1, 7, 0, 2, 4, 0, 3)))
F4(narrowed,
   _mm_cvtpd_ps(first_d2(x)) + _mm256_cvtpd_ps(second_d4(x)) + _mm_cvtsd_ss(a, second_d2(x)))
D2(unaligned, (__m128d)_mm_lddqu_si128((const __m128i *)(x + 3)))
D2(shifted, (__m128d)_mm_srli_epi64(_mm_slli_epi64((__m128i)(a - b), 1), 1))
D4(masked, _mm256_maskload_pd(x + 13, _mm256_setr_epi64x(-count, 0, -1, count)))
D4(gathered, _mm256_i32gather_pd(x + 4, _mm_setr_epi32(count / 2, -3, 5, 5), 8))
D2(gathered,
   _mm_mask_i32gather_pd(a, x, _mm_setr_epi32(count / 2, 3, 0, 0), _mm_setr_pd(-count, 1), 8))
D4(chosen_lane, (a[count / 8] = b[count / 5], a))

FLOAT_CASE(gathered_by_wide_indices)
{
    __m256 floats = first_f8(x);
    return weigh_f4(_mm_i64gather_ps((const float *)&floats, _mm_set_epi64x(count / 4, 1), 4));
}

CASE(masked_store)
{
    _mm256_maskstore_pd(x + 1, (__m256i)(first_d4(x) - second_d4(x)), first_d4(x) * second_d4(x));
    return weigh(x, N);
}

// A Newton step hides the coarse steps of an estimate from the differences.
#define RECIPROCAL(estimate) estimate * (2 - a * estimate)
#define RECIPROCAL_ROOT(estimate) estimate * (1.5f - 0.5f * a * estimate * estimate)

F8(reciprocal, RECIPROCAL(_mm256_rcp_ps(a)))
F4(reciprocal, RECIPROCAL(_mm_rcp_ss(a)))
F8(reciprocal_root, RECIPROCAL_ROOT(_mm256_rsqrt_ps(a)))
F4(reciprocal_root, RECIPROCAL_ROOT(_mm_rsqrt_ss(a)))

static inline __m128d pinned_minimum(__m128d a, __m128d b)
{
    __asm__("minpd %[b], %[a]" : [a] "+x"(a) : [b] "x"(b));
    return a;
}

static inline __m256 pinned_maximum(__m256 a, __m256 b)
{
    __m256 result;
    __asm__("vmaxps %[a], %[b], %[result]" : [result] "=x"(result) : [a] "x"(a), [b] "x"(b));
    return result;
}

static inline __m256d pinned_product(__m256d a, __m256d b, __m256d c)
{
    __asm__("vfmadd231pd %[a], %[b], %[c]" : [c] "+x"(c) : [a] "x"(a), [b] "x"(b));
    return c;
}

static inline __m128d behind_barriers(__m128d a, __m128d b)
{
    __asm__("" : "+g,x"(a));
    __asm__("# a remark");
    __asm__("" : "+x"(a), "+x"(b));
    __asm__("" : "+x,m"(a), "+x,m"(b));
    __asm__ volatile("" : : "r"(&b) : "memory");
    return a / b;
}

D2(assembly, pinned_minimum(a, b))
F8(assembly, pinned_maximum(a, b))
D4(assembly, pinned_product(a, b, a - b))
D2(barriers, behind_barriers(a, b))
