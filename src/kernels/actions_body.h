/* The actions and their transposes. A product goes to BLAS if it is large, through dense copies of
 * the operands that have a shape. The including file defines NAME(stem). */
#include "calls.h"

enum { FEW_ELEMENTS = 256 };

HELPER struct range all(int64_t count)
{
    return (struct range){0, count};
}

HELPER bool suits_level_2(struct matrix m, struct matrix u, struct matrix v)
{
    return is_full(m) && m.rows > 1 && m.columns > 1 && m.rows * m.columns >= FEW_ELEMENTS &&
           operand(m).lead && u.down && v.down;
}

/* y and x are columns. */
HELPER void add_image(struct matrix y, real s, struct matrix p, struct matrix x)
{
    if (suits_level_2(p, x, y)) {
        call_gemv(y, s, p, x);
        return;
    }
    if (p.shape & SHAPE_UNIT)
        axpy(all(y.rows), s, x.at, x.down, y.at, y.down);
    for (int i = 0; i < layers(p); i++) {
        bool by_rows = lies_by_rows(layer(p, i));
        struct matrix m = by_rows ? transposed(layer(p, i)) : layer(p, i);
        for (int64_t j = 0; j < m.columns; j++) {
            struct range r = rows_in(m.shape, m.rows, j);
            if (by_rows)
                y.at[j * y.down] += s * dot(r, column(m, j), m.down, x.at, x.down);
            else
                axpy(r, s * x.at[j * x.down], column(m, j), m.down, y.at, y.down);
        }
    }
}

/* y += s u v', for two columns. */
HELPER void add_outer(struct matrix y, real s, struct matrix u, struct matrix v)
{
    for (int i = 0; i < layers(y); i++) {
        bool by_rows = lies_by_rows(layer(y, i));
        struct matrix m = by_rows ? transposed(layer(y, i)) : layer(y, i);
        struct matrix along = by_rows ? v : u, across = by_rows ? u : v;
        if (suits_level_2(m, u, v) && leading(m))
            call_ger(m, s, along, across);
        else
            for (int64_t j = 0; j < m.columns; j++)
                axpy(rows_in(m.shape, m.rows, j), s * across.at[j * across.down], along.at,
                     along.down, column(m, j), m.down);
    }
}

HELPER bool is_dense(struct matrix m)
{
    return is_full(m) && operand(m).lead;
}

HELPER struct matrix zeros_like(struct matrix m)
{
    real *at = calloc((size_t)(m.rows * m.columns), sizeof(real));
    if (!at)
        adcc_unsupported("out of memory for the derivative of a matrix");
    return lies_by_rows(m) ? (struct matrix){at, m.rows, m.columns, m.columns, 1, SHAPE_FULL}
                           : (struct matrix){at, m.rows, m.columns, 1, m.rows, SHAPE_FULL};
}

HELPER struct matrix dense(struct matrix m)
{
    if (is_dense(m))
        return m;
    struct matrix whole = zeros_like(m);
    add(whole, 1, m);
    for (int64_t i = 0; m.shape & SHAPE_UNIT && i < m.rows; i++)
        whole.at[i * (whole.down + whole.right)] = 1;
    return whole;
}

HELPER void release(struct matrix whole, struct matrix m)
{
    if (!is_dense(m))
        free(whole.at);
}

HELPER void add_dense_product(struct matrix y, real s, struct matrix p, struct matrix q)
{
    struct matrix a = dense(p), b = dense(q), c = is_dense(y) ? y : zeros_like(y);
    bool by_rows = !leading(c);
    call_gemm(by_rows ? transposed(c) : c, s, by_rows ? transposed(b) : a,
              by_rows ? transposed(a) : b);
    if (!is_dense(y))
        add(y, 1, c);
    release(a, p);
    release(b, q);
    release(c, y);
}

HELPER void add_product(struct matrix y, real s, struct matrix m, struct matrix x)
{
    if (!m.columns || negligible(s) || (!(x.shape & SHAPE_PACKED) && is_negligible(x)))
        return;
    bool to_column = y.columns == 1 && is_full(x), to_row = y.rows == 1 && is_full(m);
    if (is_full(y) && (to_column || to_row))
        add_image(to_column ? y : transposed(y), s, to_column ? m : transposed(x),
                  to_column ? x : transposed(m));
    else if (m.columns == 1 && is_full(m) && is_full(x))
        add_outer(y, s, m, transposed(x));
    else
        add_dense_product(y, s, m, x);
}

HELPER void apply_triangle(struct matrix y, real s, struct matrix t, bool inverse)
{
    if (is_negligible(y))
        return;
    struct matrix whole = dense(y);
    if (inverse)
        CALL_TRIANGULAR(trsm, whole, s, t);
    else
        CALL_TRIANGULAR(trmm, whole, s, t);
    if (!is_dense(y))
        copy(y, whole);
    release(whole, y);
}

/* With `backwards`, y is X's place in the action and x is Y's. */
HELPER void transfer(enum action action, bool backwards, real s, struct matrix y, struct matrix m,
                     struct matrix x)
{
    if (action == ACTION_ADD)
        add(y, s, x);
    else if (action == ACTION_PRODUCT)
        add_product(y, s, backwards ? transposed(m) : m, x);
    else if (action == ACTION_MULTIPLE && !backwards)
        add_layer(y, s * *x.at, m);
    else if (action == ACTION_MULTIPLE)
        *y.at += is_negligible(x) ? 0 : s * inner_product(x, m);
    else if (action == ACTION_SIGN)
        take_signs(y, x);
    else if (backwards)
        drain(x, y);
    else
        copy(y, x);
}

/* A shadow is null if its primal has none on this run. */
HELPER void act(enum action action, bool backwards, real s, struct matrix y, struct matrix m,
                struct matrix x)
{
    if (!y.at || y.rows <= 0 || y.columns <= 0)
        return;
    if (y.shape & SHAPE_BANDED)
        adcc_unsupported("lascl has no derivative for banded and Hessenberg matrices");
    if (action == ACTION_SCALE || (action == ACTION_COPY && !x.at))
        scale(y, action == ACTION_SCALE ? s : 0);
    else if (action == ACTION_MULTIPLY || action == ACTION_SOLVE)
        apply_triangle(y, s, backwards ? transposed(m) : m, action == ACTION_SOLVE);
    else if (action == ACTION_PERMUTE)
        permute(y, m.at, m.rows * m.columns, (backwards ? transposed(m) : m).shape);
    else if (x.at && x.rows > 0)
        transfer(action, backwards, s, backwards ? x : y, m, backwards ? y : x);
}

/* BLAS gives the lowest address of a vector, which with a negative stride is that of its end. */
HELPER struct matrix view(real *at, int64_t rows, int64_t columns, int64_t down, int64_t right,
                          int64_t shape)
{
    int64_t skipped = (down < 0 ? (1 - rows) * down : 0) + (right < 0 ? (1 - columns) * right : 0);
    return (struct matrix){at ? at + skipped : at, rows, columns, down, right, shape};
}

#define VIEW(v)                                                                                    \
    real *v, int64_t v##_rows, int64_t v##_columns, int64_t v##_down, int64_t v##_right,           \
        int64_t v##_shape
#define VIEWED(v) view(v, v##_rows, v##_columns, v##_down, v##_right, v##_shape)

/* One function for each action and direction, so that a program takes in only those that it uses.
 */
#define ENTRIES(stem, action)                                                                      \
    void NAME(stem)(real s, VIEW(y), VIEW(m), VIEW(x))                                             \
    {                                                                                              \
        act(action, false, s, VIEWED(y), VIEWED(m), VIEWED(x));                                    \
    }                                                                                              \
    void NAME(stem##_transposed)(real s, VIEW(y), VIEW(m), VIEW(x))                                \
    {                                                                                              \
        act(action, true, s, VIEWED(y), VIEWED(m), VIEWED(x));                                     \
    }

ENTRIES(add, ACTION_ADD)
ENTRIES(product, ACTION_PRODUCT)
ENTRIES(multiple, ACTION_MULTIPLE)
ENTRIES(copy, ACTION_COPY)
ENTRIES(scale, ACTION_SCALE)
ENTRIES(multiply, ACTION_MULTIPLY)
ENTRIES(solve, ACTION_SOLVE)
ENTRIES(permute, ACTION_PERMUTE)
ENTRIES(sign, ACTION_SIGN)
