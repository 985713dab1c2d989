/* Complex functions. Included by math.c once for each precision.
 *
 * Each like_NAME differs from NAME by a constant at most, on the same side of every branch cut.
 * The inverse functions follow Kahan, "Branch cuts for complex elementary functions" (1987). */
#include "complex_parts.h"

HELPER COMPLEX F(times_i)(COMPLEX z)
{
    return MAKE(-IM(z), RE(z));
}

HELPER COMPLEX F(over_i)(COMPLEX z)
{
    return MAKE(IM(z), -RE(z));
}

HELPER COMPLEX F(polar)(REAL radius, REAL angle)
{
    return MAKE(radius * F(cos)(angle), radius * F(sin)(angle));
}

HELPER COMPLEX F(like_cexp)(COMPLEX z)
{
    return F(polar)(F(exp)(RE(z)), IM(z));
}

HELPER COMPLEX F(like_clog)(COMPLEX z)
{
    return MAKE(F(log)(F(hypot)(RE(z), IM(z))), F(atan2)(IM(z), RE(z)));
}

HELPER COMPLEX F(like_csqrt)(COMPLEX z)
{
    return F(polar)(F(sqrt)(F(hypot)(RE(z), IM(z))), F(atan2)(IM(z), RE(z)) / 2);
}

/* At zero the logarithm is singular, and each part takes the slope that a real power has. */
HELPER COMPLEX F(like_cpow)(COMPLEX z, COMPLEX w)
{
    if (RE(z) != 0 || IM(z) != 0)
        return F(like_cexp)(F(product)(w, F(like_clog)(z)));
    REAL power = F(adcc_detach)(RE(w));
    return power == 2 ? F(product)(z, z) : MAKE(F(pow)(RE(z), power), F(pow)(IM(z), power));
}

HELPER COMPLEX F(like_csinh)(COMPLEX z)
{
    return MAKE(F(sinh)(RE(z)) * F(cos)(IM(z)), F(cosh)(RE(z)) * F(sin)(IM(z)));
}

HELPER COMPLEX F(like_ccosh)(COMPLEX z)
{
    return MAKE(F(cosh)(RE(z)) * F(cos)(IM(z)), F(sinh)(RE(z)) * F(sin)(IM(z)));
}

/* sinh z / cosh z, both divided by cosh x so that neither overflows. */
HELPER COMPLEX F(like_ctanh)(COMPLEX z)
{
    REAL t = F(tanh)(RE(z)), s = F(sin)(IM(z)), c = F(cos)(IM(z));
    return F(quotient)(MAKE(t * c, s), MAKE(c, t * s));
}

HELPER COMPLEX F(like_casin)(COMPLEX z)
{
    COMPLEX below = F(like_csqrt)(MAKE(1 - RE(z), -IM(z)));
    COMPLEX above = F(like_csqrt)(MAKE(1 + RE(z), IM(z)));
    return MAKE(F(atan2)(RE(z), RE(F(product)(below, above))),
                F(asinh)(IM(F(product)(~below, above))));
}

HELPER COMPLEX F(like_cacosh)(COMPLEX z)
{
    COMPLEX below = F(like_csqrt)(MAKE(RE(z) - 1, IM(z)));
    COMPLEX above = F(like_csqrt)(MAKE(RE(z) + 1, IM(z)));
    return MAKE(F(asinh)(RE(F(product)(~below, above))), 2 * F(atan2)(IM(below), RE(above)));
}

HELPER COMPLEX F(like_catanh)(COMPLEX z)
{
    return (F(like_clog)(MAKE(1 + RE(z), IM(z))) - F(like_clog)(MAKE(1 - RE(z), -IM(z)))) / (REAL)2;
}

#ifndef UNARY
#define UNARY(name, like)                                                                          \
    COMPLEX BODY(F(name))(COMPLEX z)                                                               \
    {                                                                                              \
        return F(attach_parts)(F(name)(F(detach_parts)(z)), like);                                 \
    }

/* The helpers that compilers call for a product or a quotient, such as __muldc3. */
#define OPERATOR(stem, like) OPERATOR_(PASTE(PASTE(stem, MODE), c3), like)
#define OPERATOR_(name, like)                                                                      \
    __attribute__((const)) COMPLEX name(REAL a, REAL b, REAL c, REAL d);                           \
    __attribute__((always_inline)) COMPLEX BODY(name)(REAL a, REAL b, REAL c, REAL d)              \
    {                                                                                              \
        COMPLEX value =                                                                            \
            name(F(adcc_detach)(a), F(adcc_detach)(b), F(adcc_detach)(c), F(adcc_detach)(d));      \
        return F(attach_parts)(value, F(like)(MAKE(a, b), MAKE(c, d)));                            \
    }
#endif

OPERATOR(__mul, product)
OPERATOR(__div, quotient)

UNARY(cexp, F(like_cexp)(z))
UNARY(clog, F(like_clog)(z))
UNARY(clog10, F(like_clog)(z) * (REAL)M_LOG10El)
UNARY(csqrt, F(like_csqrt)(z))
UNARY(csinh, F(like_csinh)(z))
UNARY(ccosh, F(like_ccosh)(z))
UNARY(ctanh, F(like_ctanh)(z))
UNARY(csin, F(over_i)(F(like_csinh)(F(times_i)(z))))
UNARY(ccos, F(like_ccosh)(F(times_i)(z)))
UNARY(ctan, F(over_i)(F(like_ctanh)(F(times_i)(z))))
UNARY(casin, F(like_casin)(z))
UNARY(cacos, -F(like_casin)(z))
UNARY(catan, F(over_i)(F(like_catanh)(F(times_i)(z))))
UNARY(casinh, F(over_i)(F(like_casin)(F(times_i)(z))))
UNARY(cacosh, F(like_cacosh)(z))
UNARY(catanh, F(like_catanh)(z))
UNARY(cproj, isinf(RE(z)) || isinf(IM(z)) ? MAKE(0, 0) : z)

COMPLEX BODY(F(cpow))(COMPLEX z, COMPLEX w)
{
    return F(attach_parts)(F(cpow)(F(detach_parts)(z), F(detach_parts)(w)), F(like_cpow)(z, w));
}

COMPLEX BODY(F(conj))(COMPLEX z)
{
    return ~z;
}

REAL BODY(F(cabs))(COMPLEX z)
{
    return F(hypot)(RE(z), IM(z));
}

REAL BODY(F(carg))(COMPLEX z)
{
    return F(atan2)(IM(z), RE(z));
}

REAL BODY(F(creal))(COMPLEX z)
{
    return RE(z);
}

REAL BODY(F(cimag))(COMPLEX z)
{
    return IM(z);
}
