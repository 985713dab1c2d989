/* Real functions with a second result. Included by math.c once for each precision. */

void BODY(F(sincos))(REAL x, REAL *sine, REAL *cosine)
{
    *sine = F(sin)(x);
    *cosine = F(cos)(x);
}

REAL BODY(F(modf))(REAL x, REAL *whole)
{
    *whole = F(trunc)(x);
    return F(adcc_attach)(F(copysign)(isinf(x) ? 0 : x - *whole, x), x);
}

REAL BODY(F(frexp))(REAL x, int *exponent)
{
    int found;
    REAL fraction = F(frexp)(F(adcc_detach)(x), &found);
    *exponent = found;
    return F(adcc_attach)(fraction, F(ldexp)(x, -found));
}

REAL BODY(F(remquo))(REAL x, REAL y, int *quotient)
{
    int found = 0;
    REAL value = F(remquo)(F(adcc_detach)(x), F(adcc_detach)(y), &found);
    *quotient = found;
    return F(adcc_attach)(value, F(remainder)(x, y));
}

REAL BODY(PASTE(F(lgamma), _r))(REAL x, int *sign)
{
    int found;
    REAL value = PASTE(F(lgamma), _r)(F(adcc_detach)(x), &found);
    *sign = found;
    return F(adcc_attach)(value, F(lgamma)(x));
}
