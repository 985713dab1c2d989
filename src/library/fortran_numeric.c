/* The reductions and scalar intrinsics of flang's runtime, for reals of kinds 4 and 8. */
#include "fortran.h"

#include <float.h>
#include <math.h>

#pragma STDC CX_LIMITED_RANGE ON

/* The name of a function in the current precision, by C's convention and by flang's. */
#define F(name) PASTE(name, SUFFIX)
#define K(name) PASTE(name, KIND)

/* What a reduction sees of an array. */
struct selection {
    const struct descriptor *array, *mask;
    struct run run;
};

#define EACH_SELECTED(number, selection)                                                           \
    for (int64_t turn = 0, number = (selection).run.first; turn < (selection).run.count;           \
         turn++, number += (selection).run.step)                                                   \
        if (is_selected((selection).mask, number))

HELPER struct selection select_all(const struct descriptor *array, const struct descriptor *mask)
{
    return (struct selection){array, mask, whole_array(array)};
}

/* exp(x^2) erfc(x) leaves the range of doubles, so large x take the asymptotic series
 * (Abramowitz and Stegun, 7.1.23), whose ninth term is below rounding from 20 on. */
HELPER double scaled_erfc(double x)
{
    if (x < 20)
        return exp(x * x) * erfc(x);
    double sum = 1;
    for (int k = 9; k > 0; k--)
        sum = 1 - sum * (2 * k - 1) / (2 * x * x);
    return sum * M_2_SQRTPI / (2 * x);
}

#define REAL float
#define SUFFIX f
#define KIND 4
#define LIMIT(name) FLT_##name
#define COMPLEX_POWER(width) cpow##width
#include "complex_parts.h"
#include "fortran_reduce.h"
#include "fortran_scalar.h"
#undef REAL
#undef SUFFIX
#undef KIND
#undef LIMIT
#undef COMPLEX_POWER

#define REAL double
#define SUFFIX
#define KIND 8
#define LIMIT(name) DBL_##name
#define COMPLEX_POWER(width) zpow##width
#include "complex_parts.h"
#include "fortran_reduce.h"
#include "fortran_scalar.h"

HELPER int64_t start_reduced(struct descriptor *result, const struct descriptor *array, int dim)
{
    for (int k = 0; k < result->rank; k++)
        set_bounds(result, k, 1, extent(array, k < dim - 1 ? k : k + 1));
    allocate_result(result);
    return element_count(result);
}

#define REDUCE_RUNS(code, element_type, reduce)                                                    \
    if (result->type == (code)) {                                                                  \
        for (int64_t i = 0, count = start_reduced(result, array, dim); i < count; i++)             \
            ((element_type *)result->base)[i] =                                                    \
                reduce((struct selection){array, mask, run_along(array, dim - 1, i)});             \
        return;                                                                                    \
    }
#define REDUCE_REAL_RUNS(reduce)                                                                   \
    REDUCE_RUNS(TYPE_REAL4, float, reduce##f) REDUCE_RUNS(TYPE_REAL8, double, reduce)
#define REDUCE_COMPLEX_RUNS(reduce)                                                                \
    REDUCE_RUNS(TYPE_COMPLEX4, float _Complex, reduce##f)                                          \
    REDUCE_RUNS(TYPE_COMPLEX8, double _Complex, reduce)

/* One entry point serves all types. Those with no case here are left to the runtime. */
#define ALONG_DIMENSION(name, cases)                                                               \
    void FLANG(name)(struct descriptor *, const struct descriptor *, int, PLACE,                   \
                     const struct descriptor *);                                                   \
    void FLANG_BODY(name)(struct descriptor * result, const struct descriptor *array, int dim,     \
                          PLACE, const struct descriptor *mask)                                    \
    {                                                                                              \
        cases FLANG(name)(result, array, dim, file, line, mask);                                   \
    }

ALONG_DIMENSION(SumDim, REDUCE_REAL_RUNS(sum_of) REDUCE_COMPLEX_RUNS(complex_sum_of))
ALONG_DIMENSION(ProductDim, REDUCE_REAL_RUNS(product_of) REDUCE_COMPLEX_RUNS(complex_product_of))
ALONG_DIMENSION(MaxvalDim, REDUCE_REAL_RUNS(maximum_of))
ALONG_DIMENSION(MinvalDim, REDUCE_REAL_RUNS(minimum_of))

void FLANG(Norm2Dim)(struct descriptor *result, const struct descriptor *array, int dim, PLACE);
void FLANG_BODY(Norm2Dim)(struct descriptor *result, const struct descriptor *array, int dim, PLACE)
{
    const struct descriptor *mask = NULL;
    REDUCE_REAL_RUNS(norm_of)
    FLANG(Norm2Dim)(result, array, dim, file, line);
}

void FLANG_BODY(RandomNumber)(const struct descriptor *harvest, PLACE)
{
    if (harvest->type == TYPE_REAL4)
        draw_eachf(harvest);
    else if (harvest->type == TYPE_REAL8)
        draw_each(harvest);
    else
        adcc_unsupported("RANDOM_NUMBER of a kind other than real(4) and real(8)");
}
