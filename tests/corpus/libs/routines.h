/* Calls every routine with every combination of its flags, and holds both modes against differences
 * of the library itself. The including file defines `real`, PRECISION, and perhaps CBLAS. With
 * OVERWRITE the operands are gone by the time of the reverse sweep; with WORKSPACE they are
 * copied to memory that has no shadow. */
#include "check.h"

void __enzyme_autodiff(void *, ...);
real __enzyme_fwddiff(void *, ...);

#define PASTE_(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_(a, b, c)
/* clang-format off */
#define EACH_BLAS(X) X(axpy) X(scal) X(copy) X(gemv) X(ger) X(symv) X(spmv) X(trmv) X(trsv) \
    X(gemm) X(symm) X(syrk) X(syr2k) X(trmm) X(trsm)
/* clang-format on */
#ifdef CBLAS
#include <cblas.h>
#undef I /* of complex.h */
#define F(name) PASTE(cblas_, PRECISION, name)
#define LAYOUT c->row_major ? CblasRowMajor : CblasColMajor,
#define I(x) x
#define R(x) x
#define FLAG(on, yes, no, letters) on ? yes : no
#define EACH_ROUTINE(X) X(dot) X(nrm2) X(asum) EACH_BLAS(X)
#else
#define F(name) PASTE(PRECISION, name, _)
#define LAYOUT
#define I(x) &(int){x}
#define R(x) &x
#define FLAG(on, yes, no, letters) &letters[on]
#define EACH_VOID(X)                                                                               \
    EACH_BLAS(X) X(lacpy) X(lascl) X(potrf) X(potrs) X(trtrs) X(getrf) X(getrs) X(gesv)
#define EACH_ROUTINE(X) X(dot) X(nrm2) X(asum) EACH_VOID(X)
#define DECLARE(name) void F(name)();
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
EACH_VOID(DECLARE)
real F(dot)(), F(nrm2)(), F(asum)();
#endif

#define T FLAG(c->trans, CblasTrans, CblasNoTrans, "NT")
#define T2 FLAG(c->side, CblasConjTrans, CblasNoTrans, "nC")
#define U FLAG(c->upper, CblasUpper, CblasLower, "LU")
#define D FLAG(c->unit, CblasUnit, CblasNonUnit, "NU")
#define S FLAG(c->side, CblasRight, CblasLeft, "lR")
#define ANY &"GUL"[c->trans ? 0 : 1 + c->upper]
#define M I(c->m)
#define N I(c->n)
#define K I(c->k)
#define MATRIX(x) x, I(LEAD)
#define X(x) x, I(c->first_stride)
#define Y(x) x, I(c->second_stride)

#ifdef WORKSPACE
#define FLAG_STEP 7 /* such memory is slow */
#else
#define FLAG_STEP 1
#endif

#define NAME(name) name##_,
enum { EACH_ROUTINE(NAME) ROUTINES };
enum { LEAD = 21, SIZE = LEAD * LEAD, SCALARS = 3 * SIZE, TOTAL = SCALARS + 2 };

struct choice {
    int routine, m, n, k, first_stride, second_stride, row_major, trans, upper, unit, side;
    real *workspace;
};

static inline __attribute__((always_inline)) real call(const struct choice *c, real *A, real *B,
                                                       real *C, real a, real b)
{
    int pivots[LEAD], info;
    for (int i = 0; i < c->n; i++)
        pivots[i] = i + 1 + (3 * i + 1) % (c->n - i);
    /* clang-format off */
    switch (c->routine) {
    case dot_: return F(dot)(N, X(A), Y(B));
    case nrm2_: return F(nrm2)(N, X(A));
    case asum_: return F(asum)(N, X(A));
    case axpy_: F(axpy)(N, R(a), X(A), Y(C)); break;
    case scal_: F(scal)(N, R(a), X(C)); break;
    case copy_: F(copy)(N, X(A), Y(C)); break;
    case gemv_: F(gemv)(LAYOUT T, M, N, R(a), MATRIX(A), X(B), R(b), Y(C)); break;
    case ger_: F(ger)(LAYOUT M, N, R(a), X(A), Y(B), MATRIX(C)); break;
    case symv_: F(symv)(LAYOUT U, N, R(a), MATRIX(A), X(B), R(b), Y(C)); break;
    case spmv_: F(spmv)(LAYOUT U, N, R(a), A, X(B), R(b), Y(C)); break;
    case trmv_: F(trmv)(LAYOUT U, T, D, N, MATRIX(A), X(C)); break;
    case trsv_: F(trsv)(LAYOUT U, T, D, N, MATRIX(A), X(C)); break;
    case gemm_: F(gemm)(LAYOUT T, T2, M, N, K, R(a), MATRIX(A), MATRIX(B), R(b), MATRIX(C)); break;
    case symm_: F(symm)(LAYOUT S, U, M, N, R(a), MATRIX(A), MATRIX(B), R(b), MATRIX(C)); break;
    case syrk_: F(syrk)(LAYOUT U, T, N, K, R(a), MATRIX(A), R(b), MATRIX(C)); break;
    case syr2k_: F(syr2k)(LAYOUT U, T, N, K, R(a), MATRIX(A), MATRIX(B), R(b), MATRIX(C)); break;
    case trmm_: F(trmm)(LAYOUT S, U, T, D, M, N, R(a), MATRIX(A), MATRIX(C)); break;
    case trsm_: F(trsm)(LAYOUT S, U, T, D, M, N, R(a), MATRIX(A), MATRIX(C)); break;
#ifndef CBLAS
    case lacpy_: F(lacpy)(ANY, M, N, MATRIX(A), MATRIX(C), 1L); break;
    case lascl_: F(lascl)(ANY, K, K, R(a), R(b), M, N, MATRIX(C), &info, 1L); break;
    case potrf_: F(potrf)(U, N, MATRIX(A), &info); break;
    case potrs_: F(potrs)(U, N, K, MATRIX(A), MATRIX(C), &info, 1L); break;
    case trtrs_: F(trtrs)(U, T, D, N, K, MATRIX(A), MATRIX(C), &info); break;
    case getrf_: F(getrf)(M, N, MATRIX(B), pivots, &info); break;
    case getrs_: F(getrs)(T, N, K, MATRIX(A), pivots, MATRIX(C), &info); break;
    case gesv_: F(gesv)(N, I(c->k + 1), MATRIX(B), pivots, MATRIX(C), &info); break;
#endif
    }
    /* clang-format on */
    (void)info;
    return 0;
}

static real subject(const struct choice *c, real *restrict A, real *restrict B, real *restrict C,
                    const real *restrict scalars)
{
#ifdef WORKSPACE
    real *parts[] = {A, B, C}, *w = c->workspace;
    for (int i = 0; i < SCALARS; i++)
        w[i] = parts[i / SIZE][i % SIZE];
    real result = call(c, w, w + SIZE, w + 2 * SIZE, scalars[0], scalars[1]);
    for (int i = 0; i < SCALARS; i++)
        parts[i / SIZE][i % SIZE] = w[i];
#else
    real result = call(c, A, B, C, scalars[0], scalars[1]);
#endif
#ifdef OVERWRITE
    for (int i = 0; i < SIZE; i++) {
        A[i] *= 2;
        B[i] += A[i];
        C[i] = -C[i];
    }
#endif
    return result;
}

#define PARTS(p) p, p + SIZE, p + 2 * SIZE, p + SCALARS
#define WITH_SHADOWS(p, d)                                                                         \
    p, d, p + SIZE, d + SIZE, p + 2 * SIZE, d + 2 * SIZE, p + SCALARS, d + SCALARS

static double point[TOTAL], direction[TOTAL], weights[TOTAL];

static void start(real *p, double step)
{
    for (int i = 0; i < TOTAL; i++)
        p[i] = (real)(point[i] + step * direction[i]);
}

static double weighted(const real *p, const double *by)
{
    double sum = 0;
    for (int i = 0; i < TOTAL; i++)
        sum += p[i] * by[i];
    return sum;
}

static double value_at(const struct choice *c, double step)
{
    static real p[TOTAL];
    start(p, step);
    double result = subject(c, PARTS(p));
    return result + weighted(p, weights);
}

static void check_choice(const struct choice *c)
{
    static real p[TOTAL], d[TOTAL];
    const double h = sizeof(real) == 4 ? 4e-3 : 1e-4, tolerance = sizeof(real) == 4 ? 5e-3 : 1e-7;
    double want =
        (8 * (value_at(c, h) - value_at(c, -h)) - value_at(c, 2 * h) + value_at(c, -2 * h)) /
        (12 * h);
    char what[120];
    snprintf(what, sizeof what, "routine %d, sizes %d %d %d, flags %d%d%d%d%d", c->routine, c->m,
             c->n, c->k, c->row_major, c->trans, c->upper, c->unit, c->side);
    start(p, 0);
    for (int i = 0; i < TOTAL; i++)
        d[i] = (real)direction[i];
    double tangent = __enzyme_fwddiff((void *)subject, enzyme_const, c, WITH_SHADOWS(p, d));
    check_close(what, tangent + weighted(d, weights), want, tolerance);
    start(p, 0);
    for (int i = 0; i < TOTAL; i++)
        d[i] = (real)weights[i];
    __enzyme_autodiff((void *)subject, enzyme_const, c, WITH_SHADOWS(p, d));
    check_close(strcat(what, ", reverse"), weighted(d, direction), want, tolerance);
}

int main(void)
{
    static const int shapes[][5] = {{3, 5, 4, 1, 1},   {5, 3, 1, 2, -3}, {1, 4, 2, -2, 1},
                                    {4, 1, 3, 3, 2},   {3, 0, 2, 1, 1},  {0, 2, 0, 1, -1},
                                    {18, 17, 2, -1, 2}};
    static real workspace[SCALARS];
    check_fill(point, TOTAL, 0.05, 0.2, 1);
    check_fill(direction, TOTAL, -1, 1, 2);
    check_fill(weights, TOTAL, -1, 1, 3);
    /* A has a heavy diagonal, and B heavy entries beside its own, so that its rows are exchanged.
     */
    for (int i = 0; i < SIZE; i++)
        point[i] *= i % 3 ? 1 : -1;
    for (int i = 0; i < LEAD; i++) {
        point[i * (LEAD + 1)] += 3;
        point[SIZE + i * (LEAD + 1)] += 2;
        point[SIZE + i * LEAD + (i + 1) % LEAD] += i % 2 ? 0 : 4;
    }
    point[SCALARS] = 1.3;
    point[SCALARS + 1] = -0.6;
    for (int routine = 0; routine < ROUTINES; routine++)
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
            for (int flags = i % FLAG_STEP; flags < 32; flags += FLAG_STEP) {
                const int *s = shapes[i];
                check_choice(&(struct choice){routine, s[0], s[1], s[2], s[3], s[4], flags & 1,
                                              flags >> 1 & 1, flags >> 2 & 1, flags >> 3 & 1,
                                              flags >> 4, workspace});
            }
    return 0;
}
