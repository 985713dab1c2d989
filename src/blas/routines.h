/* The routines of BLAS and LAPACK, and their tangents as sequences of linear actions. */
#ifndef ADCC_BLAS_ROUTINES_H
#define ADCC_BLAS_ROUTINES_H

#include "kernels/actions.h"

#include <stdbool.h>

/* Y, M and X are each a letter that names a matrix or a scalar, and then modifiers:
 *
 *   '        transposed
 *   t T s    stored transposed, if the first or second TRANS, or SIDE = R, says so
 *   v        stored transposed, if UPLO = U
 *   u g      only the triangle that UPLO names; with g, any other letter means all
 *   [ ] =    only the lower triangle, the upper one, the diagonal
 *   <        only what is below the diagonal
 *   1 d      the diagonal is ones; with d, if DIAG says so
 *   x y      the diagonal is ones, without TRANS or with it
 *   ~ $      symmetric; with $, the triangle plus its transpose
 *   p        packed
 *   +        empty, unless its stride is positive
 *   r c      it starts min(m, n) rows down, or as many columns across
 *
 * The scale is 1, 0, - for -1, h for 1/2, a or b for alpha or beta, / for 1 over the result, or
 * ! for NaN if the routine has failed and else 1. After a failure no other step does anything. */
struct step {
    enum { STEP_END, STEP_CALL, STEP_LINEAR, STEP_VALUES } sort;
    enum action action;
    char scale;
    const char *y, *m, *x;
};

/* `arguments` has a letter for each one of the Fortran routine:
 *
 *   t T u d s g    TRANS, the second TRANS, UPLO, DIAG, SIDE, and UPLO or TYPE of any letter
 *   m n k          sizes
 *   a b x y        alpha and beta; alpha is y / x where those are given
 *   A B C P        matrices, vectors and pivots; then l, a leading dimension, or i, a stride
 *   ! _            INFO, and one that does not matter
 *
 * `matrices` declares each as NAME[=ARGUMENT]:SIZES[:MODIFIERS]. One that is no argument starts as
 * zeros; r is the result. Besides 1, m, n and k, a size is
 *
 *   p q    m and n, or n and m if SIDE = R, or else if TRANS says so
 *   o      p, or 0 if q is
 *   l e f  min(m, n), and what m and n have beyond that
 *   x y    n without TRANS, or n with it; else 0 */
struct routine {
    const char *name, *arguments, *written, *matrices;
    const struct step *steps, *more;
};

/* The routine that a symbol names, and how it is called. */
struct blas_symbol {
    const struct routine *routine;
    char precision; /* s or d */
    bool cblas;
    const char *suffix;
};

/* No routine if it names none. */
struct blas_symbol blas_symbol(const char *name);

#endif
