/* Holds both modes against differences, for a function of the n doubles at x. */
#ifndef CORPUS_BOTH_MODES_H
#define CORPUS_BOTH_MODES_H

#include "check.h"

void __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

#define CHECK_BOTH_MODES(f, x, n) \
    do { \
        double reverse[n] = {0}, forward[n]; \
        __enzyme_autodiff((void *)f, x, reverse); \
        check_gradient(f, x, reverse, n); \
        for (volatile int k = 0; k < (n); k++) { \
            double unit[n] = {0}; \
            unit[k] = 1; \
            forward[k] = __enzyme_fwddiff((void *)f, x, unit); \
        } \
        check_gradient(f, x, forward, n); \
    } while (0)

#endif
