/* Strided matrices of `real`, and the loops over them. The including file defines that type. */
#ifndef ADCC_KERNELS_MATRIX_H
#define ADCC_KERNELS_MATRIX_H

#include "actions.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define HELPER static inline __attribute__((always_inline))

/* adcc gives these their values before it takes the code in. */
extern const int adcc_kernels_abi;
/* The code will be differentiated, so it may not leave out a term whose value is zero. */
extern const int adcc_kernels_nested;

__attribute__((noreturn, nothrow, cold)) void adcc_unsupported(const char *what);

struct matrix {
    real *at;
    int64_t rows, columns, down, right, shape;
};

HELPER bool negligible(real x)
{
    return !adcc_kernels_nested && x == 0;
}

HELPER bool is_full(struct matrix m)
{
    return m.shape == SHAPE_FULL;
}

HELPER struct matrix transposed(struct matrix m)
{
    int64_t sides = (m.shape & SHAPE_UPPER) << 1 | (m.shape & SHAPE_LOWER) >> 1;
    return (struct matrix){m.at,    m.columns, m.rows,
                           m.right, m.down,    (m.shape & ~(SHAPE_UPPER | SHAPE_LOWER)) | sides};
}

/* A mirrored matrix is the sum of two layers that are not. */
HELPER int layers(struct matrix m)
{
    return m.shape & SHAPE_MIRRORED ? 2 : 1;
}

HELPER struct matrix layer(struct matrix m, int which)
{
    if (which && !(m.shape & SHAPE_DOUBLED))
        m.shape &= ~SHAPE_DIAGONAL;
    return which ? transposed(m) : m;
}

/* Whether loops should take the transpose, so that they run along memory. */
HELPER bool lies_by_rows(struct matrix m)
{
    return m.columns > 1 && (m.rows == 1 || (m.right == 1 && m.down != 1));
}

HELPER real *column(struct matrix m, int64_t j)
{
    if (m.shape & SHAPE_PACKED)
        return m.at + (m.shape & SHAPE_UPPER ? j * (j + 1) : j * (2 * m.rows - j - 1)) / 2;
    return m.at + j * m.right;
}

struct range {
    int64_t first, end;
};

/* The rows of a column that lie in these parts. */
HELPER struct range rows_in(int64_t shape, int64_t rows, int64_t j)
{
    int64_t diagonal = shape & SHAPE_DIAGONAL ? 1 : 0;
    int64_t end = shape & SHAPE_LOWER ? rows : j + diagonal;
    return (struct range){shape & SHAPE_UPPER ? 0 : j + 1 - diagonal, end < rows ? end : rows};
}

HELPER void axpy(struct range r, real s, const real *x, int64_t x_step, real *y, int64_t y_step)
{
#pragma clang fp contract(fast)
    if (negligible(s))
        return;
    for (int64_t i = r.first; i < r.end; i++)
        y[i * y_step] += s * x[i * x_step];
}

HELPER real dot(struct range r, const real *x, int64_t x_step, const real *y, int64_t y_step)
{
#pragma clang fp reassociate(on) contract(fast)
    real sum = 0;
    for (int64_t i = r.first; i < r.end; i++)
        sum += x[i * x_step] * y[i * y_step];
    return sum;
}

#define ORIENT(lead, other)                                                                        \
    if (lies_by_rows(lead)) {                                                                      \
        (lead) = transposed(lead);                                                                 \
        (other) = transposed(other);                                                               \
    }

HELPER void add_layer(struct matrix y, real s, struct matrix x)
{
    ORIENT(y, x)
    for (int64_t j = 0; j < y.columns; j++)
        axpy(rows_in(y.shape & x.shape, y.rows, j), s, column(x, j), x.down, column(y, j), y.down);
}

HELPER void add(struct matrix y, real s, struct matrix x)
{
    for (int i = 0; i < layers(y); i++)
        for (int j = 0; j < layers(x); j++)
            add_layer(layer(y, i), s, layer(x, j));
}

HELPER real inner_product(struct matrix y, struct matrix x)
{
    real sum = 0;
    ORIENT(y, x)
    for (int64_t j = 0; j < y.columns; j++)
        sum +=
            dot(rows_in(y.shape & x.shape, y.rows, j), column(x, j), x.down, column(y, j), y.down);
    return sum;
}

/* Visits each element `e` of y's parts, with `other` at the same place of x. */
#define EACH_ELEMENT(y, x, statement)                                                              \
    ORIENT(y, x)                                                                                   \
    for (int64_t j = 0; j < (y).columns; j++) {                                                    \
        struct range r = rows_in((y).shape, (y).rows, j);                                          \
        for (int64_t i = r.first; i < r.end; i++) {                                                \
            real *e = column(y, j) + i * (y).down, *other = column(x, j) + i * (x).down;           \
            statement;                                                                             \
        }                                                                                          \
    }

/* Zero times anything is zero: BLAS does not read what it scales by zero. */
HELPER real times(real s, real x)
{
    return (s == 0 && x - x != 0) || (x == 0 && s - s != 0) ? 0 : s * x;
}

HELPER void scale(struct matrix y, real s)
{
    struct matrix same = y;
    if (negligible(s)) {
        EACH_ELEMENT(y, same, *e = 0; (void)other)
    } else if (!negligible(s - 1)) {
        EACH_ELEMENT(y, same, *e = times(s, *other))
    }
}

HELPER void copy(struct matrix y, struct matrix x){EACH_ELEMENT(y, x, *e = *other)}

/* The transpose of a copy, even of one onto itself. */
HELPER void drain(struct matrix y, struct matrix x)
{
    EACH_ELEMENT(y, x, real taken = *e; *e = 0; *other += taken)
}

HELPER void take_signs(struct matrix y,
                       struct matrix x){EACH_ELEMENT(y, x, *e = __builtin_signbit(*other) ? -1 : 1)}

HELPER bool is_negligible(struct matrix y)
{
    struct matrix same = y;
    if (adcc_kernels_nested)
        return false;
    EACH_ELEMENT(y, same, if (*e != 0) return false; (void)other)
    return true;
}

HELPER void permute(struct matrix y, const void *pivots, int64_t count, int64_t shape)
{
    for (int64_t step = 0; step < count; step++) {
        int64_t i = shape & SHAPE_UPPER ? count - 1 - step : step;
        int64_t k =
            (shape & SHAPE_WIDE ? ((const int64_t *)pivots)[i] : ((const int32_t *)pivots)[i]) - 1;
        if (k < 0 || k >= y.rows)
            adcc_unsupported("a pivot of LAPACK is out of range; are its integers of 64 bits?");
        for (int64_t j = 0; k != i && j < y.columns; j++) {
            real *line = column(y, j), kept = line[i * y.down];
            line[i * y.down] = line[k * y.down];
            line[k * y.down] = kept;
        }
    }
}

#endif
