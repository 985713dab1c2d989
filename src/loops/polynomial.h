/* Integers and addresses as polynomials in the values that cannot be taken apart, modulo 2^64.
 * NULL stands for one that has grown too large, and every function here passes that on. */
#ifndef ADCC_LOOPS_POLYNOMIAL_H
#define ADCC_LOOPS_POLYNOMIAL_H

#include "ir/build.h"

enum { POLY_DEGREE = 4, POLY_TERMS = 12 };

struct term {
    int64_t factor;
    struct value *atoms[POLY_DEGREE]; /* by falling id, then NULL */
};

struct poly {
    unsigned count;
    struct term terms[POLY_TERMS];
};

/* Zero-initialise, apart from the first two members. */
struct algebra {
    struct program *p;
    struct arena *arena;
    struct map known;
    struct map is_signed; /* narrow atoms that the program extends with their sign */
};

const struct poly *poly_of(struct algebra *g, struct value *value);
/* What an atom that extends 32-bit arithmetic is, if that fits in 31 bits; NULL for other atoms. */
const struct poly *poly_unwrapped(struct algebra *g, const struct value *atom);
const struct poly *poly_number(struct algebra *g, int64_t number);
/* x + factor * y */
const struct poly *poly_add(struct algebra *g, const struct poly *x, int64_t factor,
                            const struct poly *y);
const struct poly *poly_multiply(struct algebra *g, const struct poly *x, const struct poly *y);
/* NULL unless each term is a multiple of the divisor. */
const struct poly *poly_divide(struct algebra *g, const struct poly *x, int64_t divisor);
bool poly_is_number(const struct poly *x, int64_t *number);
/* Whether x - y is a number. */
bool poly_differ_by(struct algebra *g, const struct poly *x, const struct poly *y, int64_t *gap);
/* The factor of the atom; NULL if it has a higher power too. */
const struct poly *poly_slope(struct algebra *g, const struct poly *x, const struct value *atom);
/* x with `by` for an atom in which it is linear. */
const struct poly *poly_substitute(struct algebra *g, const struct poly *x, struct value *atom,
                                   const struct poly *by);
/* An atom other than `except` that is defined in or under the region, or NULL. */
struct value *poly_atom_inside(const struct poly *x, const struct region *region,
                               const struct value *except);
/* As an i64. */
struct value *poly_build(struct algebra *g, struct builder *b, const struct poly *x);

/* What tells a loop's iterations apart: for one that undoes another, the other's counter. */
struct value *loop_index(const struct op *loop);

#endif
