// RUN: for level in -O0 -O2; do \
// RUN:   %cc $level -std=c11 -Wall -Wextra -pedantic -Werror -c -emit-llvm %s -o %t.bc && \
// RUN:   %adcc %t.bc -o %t.o && %cc %t.o -lm -o %t && %t || exit 1; done
#include "check.h"

#include <adcc.h>

static double weighted(double s, const double *x, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += s * x[i] * x[i];
    return sum;
}

static float product(float a, float b, float c)
{
    return a * b * c;
}

static long double cube(long double x)
{
    return x * x * x;
}

static void square(double *y, double x)
{
    *y = x * x;
}

static int scale_by_count(double *x, unsigned long long count)
{
    *x *= (double)count;
    return 7;
}

static double apply(double (*f)(double), double x)
{
    return f(x);
}

int main(void)
{
    const double x[] = {3, 4};
    double dx[] = {100, 0}, ds = 100;
    check_close("value",
                ADCC_GRADIENT(weighted, ADCC_ACTIVE(2.0, &ds), ADCC_ACTIVE(x, dx), ADCC_CONST(2)),
                50, 0);
    check_close("a scalar's adjoint is added", ds, 125, 0);
    check_close("so is an array's", dx[0], 112, 0);
    const double along[] = {0, 1};
    check_close("tangent",
                ADCC_TANGENT(weighted, ADCC_ACTIVE(2.0, 1.0), ADCC_ACTIVE(x, along), ADCC_CONST(2)),
                41, 0);

    float da = 0, dc = 0;
    check_close(
        "floats",
        ADCC_GRADIENT(product, ADCC_ACTIVE(2.0F, &da), ADCC_CONST(3.0), ADCC_ACTIVE(5.0F, &dc)), 30,
        0);
    check_close("their adjoints", 100 * da + dc, 1506, 0);
    check_close("long double", (double)ADCC_TANGENT(cube, ADCC_ACTIVE(2.0L, 1.0L)), 12, 0);

    double y, dy = 10, slope = 0;
    ADCC_GRADIENT(square, ADCC_ACTIVE(&y, &dy), ADCC_ACTIVE(3.0, &slope));
    check_close("a seeded output", slope, 60, 0);
    dy = 1;
    check_close("a status",
                ADCC_GRADIENT(scale_by_count, ADCC_ACTIVE(&y, &dy), ADCC_CONST(3000000000U)), 7, 0);
    check_close("a large unsigned", dy, 3e9, 0);
    check_close("a callback", ADCC_TANGENT(apply, ADCC_CONST(sin), ADCC_ACTIVE(1.0, 1.0)), cos(1),
                1e-15);
    return 0;
}
