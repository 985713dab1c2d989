/* What the bodies of library functions are written with.
 *
 * adcc_lib_NAME replaces the calls of NAME in differentiated code, the primal's included, so it
 * must give the library's value. Where arithmetic of ours would round differently, a body calls
 * the real function on detached arguments and attaches the derivative of a formula. */
#ifndef ADCC_LIBRARY_LIBRARY_H
#define ADCC_LIBRARY_LIBRARY_H

#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma STDC FP_CONTRACT OFF

/* `value`, with the derivative of `like`. */
__attribute__((const, nothrow)) float adcc_attachf(float value, float like);
__attribute__((const, nothrow)) double adcc_attach(double value, double like);
__attribute__((const, nothrow)) long double adcc_attachl(long double value, long double like);

/* `value`, with no derivative. */
__attribute__((const, nothrow)) float adcc_detachf(float value);
__attribute__((const, nothrow)) double adcc_detach(double value);
__attribute__((const, nothrow)) long double adcc_detachl(long double value);

/* Stops the program, for a case that only a run can tell. */
__attribute__((noreturn, nothrow, cold)) void adcc_unsupported(const char *what);

/* A helper that survived would be analysed once for all its callers, and merge their types. */
#define HELPER static inline __attribute__((always_inline, unused))

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define BODY(name) PASTE(adcc_lib_, name)

#endif
