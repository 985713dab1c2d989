// The real functions of libm that write a second result through a pointer, in each precision.
#define _GNU_SOURCE
#include "cases.h"

#define SECOND_RESULTS(real, suffix)                                                               \
    real sine, cosine, whole;                                                                      \
    int exponent, quotient, sign;                                                                  \
    sincos##suffix(x[0], &sine, &cosine);                                                          \
    real fraction = modf##suffix(-3 * x[1], &whole),                                               \
         mantissa = frexp##suffix(9 * x[2], &exponent);                                            \
    real rest = remquo##suffix(4 * x[3], x[4], &quotient);                                         \
    real gamma = lgamma##suffix##_r(-0.3 * x[5], &sign);                                           \
    return sine + 2 * cosine + fraction * whole + mantissa * exponent + rest * quotient +          \
           gamma * sign

FLOAT_CASE(in_float)
{
    SECOND_RESULTS(float, f);
}

CASE(in_double)
{
    SECOND_RESULTS(double, );
}

CASE(in_long_double)
{
    SECOND_RESULTS(long double, l);
}
