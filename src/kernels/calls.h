/* The five routines of BLAS that the kernels call, all by columns. The including file defines
 * FORTRAN(name) and CBLAS(name); adcc gives those names the suffix that the program's have. */
#ifndef ADCC_KERNELS_CALLS_H
#define ADCC_KERNELS_CALLS_H

#include "matrix.h"

#define ROUTINE(name) __attribute__((nothrow)) void FORTRAN(name)(void), CBLAS(name)(void)
ROUTINE(gemm);
ROUTINE(gemv);
ROUTINE(ger);
ROUTINE(trmm);
ROUTINE(trsm);

enum { COLUMN_MAJOR = 102, PLAIN = 111, UPPER = 121, NON_UNIT = 131, LEFT = 141 };

/* Each call has a type of its own. A Fortran routine with integers of 32 bits reads the low half.
 */
#define CALL(routine, ...) ((void (*)(__VA_ARGS__))(void *)routine)
#define BY_ABI(fortran, cblas)                                                                     \
    if (adcc_kernels_abi == ABI_FORTRAN) {                                                         \
        typedef const void *P;                                                                     \
        fortran;                                                                                   \
    } else if (adcc_kernels_abi == ABI_CBLAS) {                                                    \
        typedef int32_t I;                                                                         \
        cblas;                                                                                     \
    } else {                                                                                       \
        typedef int64_t I;                                                                         \
        cblas;                                                                                     \
    }

/* A matrix as BLAS takes it; `lead` is 0 if its strides allow no such view. */
struct operand {
    real *at;
    int64_t lead;
    bool transposed;
};

HELPER int64_t leading(struct matrix m)
{
    if (m.down != 1 && m.rows != 1)
        return 0;
    return m.columns == 1 ? m.rows : m.right >= m.rows ? m.right : 0;
}

HELPER struct operand operand(struct matrix m)
{
    return (struct operand){m.at, leading(m) ? leading(m) : leading(transposed(m)), !leading(m)};
}

/* BLAS takes the lowest address of a vector. */
HELPER real *lowest(struct matrix v)
{
    return v.down < 0 ? v.at + (v.rows - 1) * v.down : v.at;
}

HELPER void call_gemm(struct matrix y, real s, struct matrix p, struct matrix q)
{
    struct operand a = operand(p), b = operand(q), c = operand(y);
    int64_t m = y.rows, n = y.columns, k = p.columns, lda = a.lead, ldb = b.lead, ldc = c.lead;
    real one = 1;
    BY_ABI(CALL(FORTRAN(gemm), P, P, P, P, P, P, P, P, P, P, P, P, P, size_t,
                size_t)(&"NT"[a.transposed], &"NT"[b.transposed], &m, &n, &k, &s, a.at, &lda, b.at,
                        &ldb, &one, c.at, &ldc, 1, 1),
           CALL(CBLAS(gemm), int, int, int, I, I, I, real, real *, I, real *, I, real, real *,
                I)(COLUMN_MAJOR, PLAIN + a.transposed, PLAIN + b.transposed, m, n, k, s, a.at, lda,
                   b.at, ldb, one, c.at, ldc))
}

HELPER void call_gemv(struct matrix y, real s, struct matrix p, struct matrix x)
{
    struct operand a = operand(p);
    int64_t m = a.transposed ? p.columns : p.rows, n = a.transposed ? p.rows : p.columns;
    int64_t lda = a.lead, incx = x.down, incy = y.down;
    real one = 1;
    BY_ABI(CALL(FORTRAN(gemv), P, P, P, P, P, P, P, P, P, P, P,
                size_t)(&"NT"[a.transposed], &m, &n, &s, a.at, &lda, lowest(x), &incx, &one,
                        lowest(y), &incy, 1),
           CALL(CBLAS(gemv), int, int, I, I, real, real *, I, real *, I, real, real *,
                I)(COLUMN_MAJOR, PLAIN + a.transposed, m, n, s, a.at, lda, lowest(x), incx, one,
                   lowest(y), incy))
}

/* y += s u v' */
HELPER void call_ger(struct matrix y, real s, struct matrix u, struct matrix v)
{
    int64_t m = y.rows, n = y.columns, lda = leading(y), incu = u.down, incv = v.down;
    BY_ABI(CALL(FORTRAN(ger), P, P, P, P, P, P, P, P, P)(&m, &n, &s, lowest(u), &incu, lowest(v),
                                                         &incv, y.at, &lda),
           CALL(CBLAS(ger), int, I, I, real, real *, I, real *, I, real *,
                I)(COLUMN_MAJOR, m, n, s, lowest(u), incu, lowest(v), incv, y.at, lda))
}

/* trmm or trsm. If y lies by rows, its transpose is multiplied from the right. */
#define CALL_TRIANGULAR(name, y, s, t)                                                             \
    do {                                                                                           \
        struct operand a = operand(t), b = operand(y);                                             \
        bool right = b.transposed, turned = a.transposed != right;                                 \
        bool lower = !((t).shape & SHAPE_UPPER) != a.transposed, unit = (t).shape & SHAPE_UNIT;    \
        int64_t m = right ? (y).columns : (y).rows, n = right ? (y).rows : (y).columns;            \
        int64_t lda = a.lead, ldb = b.lead;                                                        \
        real alpha = s;                                                                            \
        BY_ABI(CALL(FORTRAN(name), P, P, P, P, P, P, P, P, P, P, P, size_t, size_t, size_t,        \
                    size_t)(&"LR"[right], &"UL"[lower], &"NT"[turned], &"NU"[unit], &m, &n,        \
                            &alpha, a.at, &lda, b.at, &ldb, 1, 1, 1, 1),                           \
               CALL(CBLAS(name), int, int, int, int, int, I, I, real, real *, I, real *,           \
                    I)(COLUMN_MAJOR, LEFT + right, UPPER + lower, PLAIN + turned, NON_UNIT + unit, \
                       m, n, alpha, a.at, lda, b.at, ldb))                                         \
    } while (0)

#endif
