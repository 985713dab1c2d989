/* The cost of a gradient through one routine, over that of the primal. See adcc-blas(7).
 *
 *   clang -O2 -S -emit-llvm blas.c && adcc blas.ll -o out.ll
 *   clang -O2 out.ll -lopenblas && OPENBLAS_NUM_THREADS=1 ./a.out */
#define _POSIX_C_SOURCE 200809L
#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void __enzyme_autodiff(void *, ...);
void dpotrf_(const char *, const int *, double *, const int *, int *, size_t);
void dgesv_(const int *, const int *, double *, const int *, int *, double *, const int *, int *);

enum { LARGEST = 2000, RUNS = 5 };

static void gemm(int n, double *a, double *b, double *c)
{
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}

static void gemv(int n, double *a, double *b, double *c)
{
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, 1, a, n, b, 1, 0, c, 1);
}

static void syrk(int n, double *a, double *b, double *c)
{
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, n, n, 1, b, n, 1, a, n);
}

static void trsm(int n, double *a, double *b, double *c)
{
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n, 1, a, n, c,
                n);
}

static void potrf(int n, double *a, double *b, double *c)
{
    dpotrf_("L", &n, a, &n, &(int){0}, 1);
}

static void gesv(int n, double *a, double *b, double *c)
{
    int pivots[LARGEST];
    dgesv_(&n, &(int){1}, a, &n, pivots, c, &n, &(int){0});
}

static double *x[3], *dx[3];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

/* Only the matrix `seeded` has seeds. */
static double start(int n, int seeded)
{
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < n * n; i++) {
            x[k][i] = (i % 17 - 8) * 0.01 + (i % (n + 1) ? 0 : n);
            dx[k][i] = k == seeded;
        }
    return now();
}

#define MEASURE(f, n, seeded)                                                                      \
    do {                                                                                           \
        double primal = INFINITY, gradient = INFINITY;                                             \
        for (int run = 0; run < RUNS; run++) {                                                     \
            double began = start(n, seeded);                                                       \
            f(n, x[0], x[1], x[2]);                                                                \
            primal = fmin(primal, now() - began);                                                  \
            began = start(n, seeded);                                                              \
            __enzyme_autodiff((void *)f, n, x[0], dx[0], x[1], dx[1], x[2], dx[2]);                \
            gradient = fmin(gradient, now() - began);                                              \
        }                                                                                          \
        printf("%-6s %5d %9.2f ms %9.2f ms %6.2fx\n", #f, n, primal, gradient, gradient / primal); \
    } while (0)

int main(void)
{
    for (int k = 0; k < 3; k++) {
        x[k] = malloc(sizeof(double) * LARGEST * LARGEST);
        dx[k] = malloc(sizeof(double) * LARGEST * LARGEST);
    }
    MEASURE(gemm, 1000, 2);
    MEASURE(gemm, 2000, 2);
    MEASURE(gemv, 2000, 2);
    MEASURE(syrk, 1000, 0);
    MEASURE(trsm, 1000, 2);
    MEASURE(potrf, 1000, 0);
    MEASURE(gesv, 1000, 2);
    return 0;
}
