// RUN: for compile in '%cc -O0' '%cc -O2' '%cxx -O2 -x c++'; do \
// RUN:   $compile -Wall -Wextra -Werror -c -emit-llvm %s -o %t.bc && %adcc %t.bc -o %t.o 2> %t.log && \
// RUN:   count 0 < %t.log && %cxx %t.o -o %t && %t || exit 1; done
// RUN: %adcc %t.bc | not grep optnone
#include "check.h"

#include <adcc.h>

#ifdef __cplusplus
static double slope_of(double (*f)(double), double x)
{
    double dx = 0;
    adcc::gradient(f, adcc::active(x, dx));
    check_close("the two modes", adcc::tangent(f, adcc::active(x, 1.0)), dx, 0);
    return dx;
}
#else
static double slope_of(double (*f)(double), double x)
{
    double dx = 0;
    ADCC_GRADIENT(f, ADCC_ACTIVE(x, &dx));
    check_close("the two modes", ADCC_TANGENT(f, ADCC_ACTIVE(x, 1.0)), dx, 0);
    return dx;
}
#endif

/* An optimiser that saw these bodies would replace each call by its argument. */
ADCC_INACTIVE static double frozen(double x)
{
    return x;
}
ADCC_CUSTOM static float reversed(float x)
{
    return x;
}

static float minus_one(float x)
{
    return (void)x, -1;
}
ADCC_DERIVATIVE(reversed, minus_one);

/* The rules ignore the rounding, which has no slope. */
ADCC_CUSTOM static double rounded_product(double x, double y)
{
    return round(x * y);
}

struct pair {
    double first, second;
};

static struct pair product_forward(double x, double dx, double y, double dy)
{
    struct pair dual = {rounded_product(x, y), dx * y + x * dy};
    return dual;
}

static double product_augmented(double x, double y)
{
    return rounded_product(x, y);
}

static struct pair product_reverse(double x, double y, double seed)
{
    struct pair adjoints = {seed * y, seed * x};
    return adjoints;
}

ADCC_TANGENT_RULE(rounded_product, product_forward);
ADCC_GRADIENT_RULE(rounded_product, product_augmented, product_reverse);

static double with_frozen(double x)
{
    return x * frozen(x);
}
static double with_reversed(double x)
{
    return 5 * reversed((float)x);
}
static double with_product(double x)
{
    return rounded_product(x, 2 * x);
}

int main(void)
{
    check_close("inactive", slope_of(with_frozen, 3), 3, 0);
    check_close("derivative", slope_of(with_reversed, 3), -5, 0);
    check_close("rules", slope_of(with_product, 3), 12, 0);
    return 0;
}
