/* Scalar intrinsics. Included by fortran_numeric.c once for each precision. */

#ifndef WITH_DERIVATIVE
/* The parameters start with `REAL x`; `arguments` passes them on, detached. */
#define WITH_DERIVATIVE(name, parameters, arguments, like)                                         \
    REAL FLANG(name) parameters;                                                                   \
    REAL FLANG_BODY(name) parameters                                                               \
    {                                                                                              \
        REAL value = FLANG(name) arguments;                                                        \
        return F(adcc_attach)(value, like);                                                        \
    }
#define DETACHED(x) F(adcc_detach)(x)

#define POWERS(width, integer)                                                                     \
    WITH_DERIVATIVE(PASTE(K(FPow), width), (REAL x, integer n), (DETACHED(x), n),                  \
                    (REAL)pow(x, (double)n))                                                       \
    COMPLEX FLANG(COMPLEX_POWER(width))(COMPLEX z, integer n);                                     \
    COMPLEX FLANG_BODY(COMPLEX_POWER(width))(COMPLEX z, integer n)                                 \
    {                                                                                              \
        return F(attach_parts)(FLANG(COMPLEX_POWER(width))(F(detach_parts)(z), n),                 \
                               F(power)(z, n));                                                    \
    }
#endif

HELPER int F(exponent_of)(REAL x)
{
    int exponent;
    F(frexp)(DETACHED(x), &exponent);
    return exponent;
}

/* x - k p, for the whole number k that gives this remainder. */
HELPER REAL F(like_remainder)(REAL x, REAL p, REAL value)
{
    return x - F(rint)(DETACHED((x - value) / p)) * p;
}

HELPER int F(clamped)(int64_t exponent)
{
    int bound = 4 * LIMIT(MAX_EXP);
    return exponent < -bound ? -bound : exponent > bound ? bound : (int)exponent;
}

HELPER COMPLEX F(power)(COMPLEX z, int64_t n)
{
    COMPLEX total = 1, square = n < 0 ? F(quotient)(1, z) : z;
    for (uint64_t rest = n < 0 ? -(uint64_t)n : (uint64_t)n; rest; rest /= 2) {
        if (rest % 2)
            total *= square;
        if (rest > 1)
            square *= square;
    }
    return total;
}

WITH_DERIVATIVE(K(ModReal), (REAL x, REAL p, PLACE), (DETACHED(x), DETACHED(p), file, line),
                F(like_remainder)(x, p, value))
WITH_DERIVATIVE(K(ModuloReal), (REAL x, REAL p, PLACE), (DETACHED(x), DETACHED(p), file, line),
                F(like_remainder)(x, p, value))
WITH_DERIVATIVE(K(Fraction), (REAL x), (DETACHED(x)), F(ldexp)(x, -F(exponent_of)(x)))
WITH_DERIVATIVE(K(RRSpacing), (REAL x), (DETACHED(x)),
                F(ldexp)(F(fabs)(x), LIMIT(MANT_DIG) - F(exponent_of)(x)))
WITH_DERIVATIVE(K(Scale), (REAL x, int64_t n), (DETACHED(x), n), F(ldexp)(x, F(clamped)(n)))
WITH_DERIVATIVE(K(SetExponent), (REAL x, int64_t n), (DETACHED(x), n),
                F(ldexp)(x, F(clamped)(n) - F(exponent_of)(x)))
WITH_DERIVATIVE(K(Nearest), (REAL x, bool upwards), (DETACHED(x), upwards), x)
WITH_DERIVATIVE(K(ErfcScaled), (REAL x), (DETACHED(x)), (REAL)scaled_erfc(x))
POWERS(i, int32_t)
POWERS(k, int64_t)

void FLANG(RandomNumber)(const struct vector *harvest, PLACE);

/* Drawing one number at a time gives the same sequence. */
HELPER void F(draw_each)(const struct descriptor *harvest)
{
    for (int64_t i = 0, count = element_count(harvest); i < count; i++) {
        REAL drawn;
        struct vector one = vector_at(&drawn, K(TYPE_REAL), sizeof drawn, 1);
        FLANG(RandomNumber)(&one, NULL, 0);
        *(REAL *)element(harvest, i) = drawn;
    }
}
