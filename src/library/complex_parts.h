/* Complex arithmetic on real and imaginary parts, for one precision. It avoids C's operators for
 * products and quotients, which call the helpers that these functions stand in for. */

#ifndef COMPLEX
#define COMPLEX REAL _Complex
#define RE(z) (__real__(z))
#define IM(z) (__imag__(z))
#define MAKE(re, im) __builtin_complex((REAL)(re), (REAL)(im))
#endif

HELPER COMPLEX F(detach_parts)(COMPLEX z)
{
    return MAKE(F(adcc_detach)(RE(z)), F(adcc_detach)(IM(z)));
}

HELPER COMPLEX F(attach_parts)(COMPLEX value, COMPLEX like)
{
    return MAKE(F(adcc_attach)(RE(value), RE(like)), F(adcc_attach)(IM(value), IM(like)));
}

HELPER COMPLEX F(product)(COMPLEX a, COMPLEX b)
{
    return MAKE(RE(a) * RE(b) - IM(a) * IM(b), RE(a) * IM(b) + IM(a) * RE(b));
}

/* a / b = a conj(b / s) / (b conj(b / s)) for any s; one near |b| keeps the products in range. */
HELPER COMPLEX F(quotient)(COMPLEX a, COMPLEX b)
{
    REAL scale = F(adcc_detach)(F(fmax)(F(fabs)(RE(b)), F(fabs)(IM(b))));
    COMPLEX turned = MAKE(RE(b) / scale, -IM(b) / scale), top = F(product)(a, turned);
    REAL bottom = RE(F(product)(b, turned));
    return MAKE(RE(top) / bottom, IM(top) / bottom);
}
