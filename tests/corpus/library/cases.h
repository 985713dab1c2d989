/* Runs each function of a test through adcc. Its value is held against the function as the
 * compiler and the real libraries compute it, and its gradient against central differences. */
#ifndef CORPUS_LIBRARY_CASES_H
#define CORPUS_LIBRARY_CASES_H

#include "check.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C"
#endif
    void __enzyme_autodiff(void *, ...);

enum { N = 16 };

/* N, where the optimiser cannot see it. */
static volatile int count = N;

/* Differences of a function that rounds to float need a longer step. */
enum precision { IN_DOUBLE, IN_FLOAT };

static inline void check_case(const char *name, double (*f)(double *), double *x, double value,
                              const double *gradient, enum precision precision)
{
    puts(name);
    double size = 0;
    for (int i = 0; i < N; i++)
        size += fabs(gradient[i]);
    check_close("some derivative is not zero", size > 0, 1, 0);
    bool single = precision == IN_FLOAT;
    check_gradient_within(f, x, gradient, N, single ? 2e-3 : 1e-4, single ? 1e-2 : 1e-6);
    check_close("value", value, f(x), single ? 1e-6 : 1e-13);
}

/* Defines a case: a function of `double *x`, which has N elements from 0.5 to 1.5. */
#define CASE_IN(precision, name)                                                                   \
    static double name(double *x);                                                                 \
    static void name##_into(double *x, double *y)                                                  \
    {                                                                                              \
        *y = name(x);                                                                              \
    }                                                                                              \
    static void check_##name(void)                                                                 \
    {                                                                                              \
        double x[N], dx[N] = {0}, y = 0, dy = 1;                                                   \
        check_fill(x, N, 0.5, 1.5, 1);                                                             \
        __enzyme_autodiff((void *)name##_into, enzyme_dup, x, dx, enzyme_dup, &y, &dy);            \
        check_fill(x, N, 0.5, 1.5, 1);                                                             \
        check_case(#name, name, x, y, dx, precision);                                              \
    }                                                                                              \
    __attribute__((constructor)) static void enlist_##name(void)                                   \
    {                                                                                              \
        cases[case_count++] = check_##name;                                                        \
    }                                                                                              \
    static double name(double *x)
#define CASE(name) CASE_IN(IN_DOUBLE, name)
#define FLOAT_CASE(name) CASE_IN(IN_FLOAT, name)

static void (*cases[128])(void);
static int case_count;

/* A sum that tells the elements' places apart. */
static inline double weigh(const double *values, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += sin(values[i] + (double)i);
    return sum;
}

int main(void)
{
    for (int i = 0; i < case_count; i++)
        cases[i]();
    return !case_count;
}

#endif
