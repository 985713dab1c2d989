/* DOT_PRODUCT. The entry point names only the type of the result; each vector may have any
 * numeric type. Sums are kept in double precision, as the runtime keeps them. */
#include "fortran.h"

#pragma STDC CX_LIMITED_RANGE ON

HELPER double real_element(const struct descriptor *vector, int64_t i)
{
    if (vector->type == TYPE_REAL8)
        return *(const double *)element(vector, i);
    if (vector->type == TYPE_REAL4)
        return *(const float *)element(vector, i);
    if (vector->type < TYPE_INTEGER1 || vector->type > TYPE_INTEGER8)
        adcc_unsupported("DOT_PRODUCT with a vector of this kind");
    return (double)integer_element(vector, i);
}

HELPER double _Complex complex_element(const struct descriptor *vector, int64_t i)
{
    if (vector->type == TYPE_COMPLEX8)
        return *(const double _Complex *)element(vector, i);
    if (vector->type == TYPE_COMPLEX4)
        return *(const float _Complex *)element(vector, i);
    return real_element(vector, i);
}

HELPER int64_t common_length(const struct descriptor *a, const struct descriptor *b, PLACE)
{
    if (extent(a, 0) != extent(b, 0))
        FLANG(ReportFatalUserError)("DOT_PRODUCT of vectors that differ in size", file, line);
    return extent(a, 0);
}

#define DOT_PRODUCTS(kind, real)                                                                   \
    real FLANG_BODY(DotProductReal##kind)(const struct descriptor *a, const struct descriptor *b,  \
                                          PLACE)                                                   \
    {                                                                                              \
        double sum = 0;                                                                            \
        for (int64_t i = 0, length = common_length(a, b, file, line); i < length; i++)             \
            sum += real_element(a, i) * real_element(b, i);                                        \
        return (real)sum;                                                                          \
    }                                                                                              \
    void FLANG_BODY(CppDotProductComplex##kind)(                                                   \
        real _Complex * result, const struct descriptor *a, const struct descriptor *b, PLACE)     \
    {                                                                                              \
        double _Complex sum = 0;                                                                   \
        for (int64_t i = 0, length = common_length(a, b, file, line); i < length; i++)             \
            sum += ~complex_element(a, i) * complex_element(b, i);                                 \
        *result = (real _Complex)sum;                                                              \
    }

DOT_PRODUCTS(4, float)
DOT_PRODUCTS(8, double)
