// Every complex function of libm, in all four quadrants and three precisions, and at zero.
// FLAGS: -fno-builtin
#define _GNU_SOURCE
#include "cases.h"

#include <complex.h>

#define IN_QUADRANTS(real, expression)                                                             \
    double sum = 0;                                                                                \
    for (int i = 0; i < 4; i++) {                                                                  \
        real complex z =                                                                           \
            __builtin_complex((real)(i & 1 ? -x[i] : x[i]), (real)(i & 2 ? -x[i + 4] : x[i + 4])); \
        real complex w = __builtin_complex((real)x[8], (real)x[9]), result = expression;           \
        sum += __real__ result + 0.7 * __imag__ result + __real__ w;                               \
    }                                                                                              \
    return sum;

#define FUNCTION(name, ...)                                                                        \
    FLOAT_CASE(name##_in_float){IN_QUADRANTS(float, name##f(__VA_ARGS__))} CASE(name##_in_double){ \
        IN_QUADRANTS(double, name(__VA_ARGS__))} CASE(name##_in_long_double)                       \
    {                                                                                              \
        IN_QUADRANTS(long double, name##l(__VA_ARGS__))                                            \
    }

FUNCTION(cabs, z)
FUNCTION(carg, z)
FUNCTION(creal, z)
FUNCTION(cimag, z)
FUNCTION(conj, z)
FUNCTION(cproj, z)
FUNCTION(cexp, z)
FUNCTION(clog, z)
FUNCTION(clog10, z)
FUNCTION(cpow, z, w)
FUNCTION(csqrt, z)
FUNCTION(csin, z)
FUNCTION(ccos, z)
FUNCTION(ctan, z)
FUNCTION(csinh, z)
FUNCTION(ccosh, z)
FUNCTION(ctanh, z)
FUNCTION(casin, z)
FUNCTION(cacos, z)
FUNCTION(catan, z)
FUNCTION(casinh, z)
FUNCTION(cacosh, z)
FUNCTION(catanh, z)

#define OPERATORS(real) IN_QUADRANTS(real, z *w + w / z)

FLOAT_CASE(operators_in_float)
{
    OPERATORS(float);
}

CASE(operators_in_double)
{
    OPERATORS(double);
}

CASE(operators_in_long_double)
{
    OPERATORS(long double);
}

// Central differences give a cone the slope of zero at its tip.
CASE(at_zero)
{
    double at[N];
    check_fill(at, N, 0.5, 1.5, 1);
    double complex z = __builtin_complex(x[0] - at[0], x[1] - at[1]);
    return cabs(z) + creal(cpow(z, 1)) + 2 * cimag(cpow(z, 1)) + creal(cpow(z, 2) + cpow(z, 3));
}

CASE(far_out)
{
    double complex huge = __builtin_complex(1e200 * x[0], 1e200 * x[1]);
    return creal(ctanh(__builtin_complex(900 * x[2], x[3]))) + cimag(clog(huge) + casin(huge));
}
