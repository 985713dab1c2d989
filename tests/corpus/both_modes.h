/* Both modes of a function from an array of doubles to a double. */
#ifndef CORPUS_BOTH_MODES_H
#define CORPUS_BOTH_MODES_H

#include "check.h"

#ifdef __cplusplus
extern "C" {
#endif
void __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);
#ifdef __cplusplus
}
#endif

typedef double derivative(double *x, double *dx);

/* Declares the function, and defines name_gradient() and name_tangent(). */
#define DERIVATIVES(name)                                                                          \
    static double name(double *x);                                                                 \
    static double name##_gradient(double *x, double *dx)                                           \
    {                                                                                              \
        __enzyme_autodiff((void *)name, enzyme_dup, x, dx);                                        \
        return 0;                                                                                  \
    }                                                                                              \
    static double name##_tangent(double *x, double *dx)                                            \
    {                                                                                              \
        return __enzyme_fwddiff((void *)name, enzyme_dup, x, dx);                                  \
    }

/* Holds them against differences at the n doubles of x. */
#define CHECK_BOTH_MODES(f, x, n)                                                                  \
    do {                                                                                           \
        double reverse[n] = {0}, forward[n];                                                       \
        __enzyme_autodiff((void *)f, x, reverse);                                                  \
        check_gradient(f, x, reverse, n);                                                          \
        for (volatile int k = 0; k < (n); k++) {                                                   \
            double unit[n] = {0};                                                                  \
            unit[k] = 1;                                                                           \
            forward[k] = __enzyme_fwddiff((void *)f, x, unit);                                     \
        }                                                                                          \
        check_gradient(f, x, forward, n);                                                          \
    } while (0)

#endif
