/* MATMUL, for each pair of types of which at least one can have a derivative. */
#include "fortran.h"

/* Otherwise a complex product calls a helper to recover infinities. */
#pragma STDC CX_LIMITED_RANGE ON

typedef int32_t Integer4;
typedef float Real4;
typedef double Real8;
typedef float _Complex Complex4;
typedef double _Complex Complex8;

/* A factor, as a number of lines along which the sums run. */
struct factor {
    const char *base;
    int64_t lines, line_stride, length, stride;
};

HELPER struct factor factor_of(const struct descriptor *array, int summed)
{
    if (array->rank == 1)
        return (struct factor){array->base, 1, 0, extent(array, 0), array->dimensions[0].stride};
    return (struct factor){array->base, extent(array, !summed), array->dimensions[!summed].stride,
                           extent(array, summed), array->dimensions[summed].stride};
}

HELPER void start_product(struct descriptor *result, struct factor a, struct factor b, PLACE)
{
    if (a.length != b.length)
        FLANG(ReportFatalUserError)("MATMUL of arrays whose shapes do not fit", file, line);
    set_bounds(result, 0, 1, result->rank == 1 ? a.lines * b.lines : a.lines);
    if (result->rank == 2)
        set_bounds(result, 1, 1, b.lines);
    allocate_result(result);
}

#define TERM(type, factor, line, k)                                                                \
    (*(const type *)((factor).base + (line) * (factor).line_stride + (k) * (factor).stride))

#define PRODUCT(name, summed, A, B)                                                                \
    void FLANG_BODY(name##A##B)(struct descriptor * result, const struct descriptor *left,         \
                                const struct descriptor *right, PLACE)                             \
    {                                                                                              \
        typedef __typeof__((A)0 * (B)0) Result;                                                    \
        struct factor a = factor_of(left, summed), b = factor_of(right, 0);                        \
        start_product(result, a, b, file, line);                                                   \
        Result *out = (Result *)result->base;                                                      \
        for (int64_t j = 0; j < b.lines; j++)                                                      \
            for (int64_t i = 0; i < a.lines; i++) {                                                \
                Result sum = 0;                                                                    \
                for (int64_t k = 0; k < a.length; k++)                                             \
                    sum += TERM(A, a, i, k) * TERM(B, b, j, k);                                    \
                out[i + j * a.lines] = sum;                                                        \
            }                                                                                      \
    }

#define PRODUCTS(A, B) PRODUCT(Matmul, 1, A, B) PRODUCT(MatmulTranspose, 0, A, B)
#define WITH_EACH_TYPE(A)                                                                          \
    PRODUCTS(A, Real4)                                                                             \
    PRODUCTS(A, Real8)                                                                             \
    PRODUCTS(A, Complex4) PRODUCTS(A, Complex8) PRODUCTS(A, Integer4) PRODUCTS(Integer4, A)

WITH_EACH_TYPE(Real4)
WITH_EACH_TYPE(Real8)
WITH_EACH_TYPE(Complex4)
WITH_EACH_TYPE(Complex8)
