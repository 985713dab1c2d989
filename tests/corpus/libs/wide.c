// The routines with integers of 64 bits that wide_integers.c calls, on top of the usual ones.
#include <stdint.h>

void dgemm_(), dgemv_(), dger_(), dtrsm_(), dgesv_();

/* Each reads the low half of its integers. */
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
#define WIDE(name)                                                                                 \
    void name##64_(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h,         \
                   void *i, void *j, void *k, void *l, void *m)                                    \
    {                                                                                              \
        name(a, b, c, d, e, f, g, h, i, j, k, l, m);                                               \
    }
WIDE(dgemm_)
WIDE(dgemv_)
WIDE(dger_)
WIDE(dtrsm_)

void dgesv_64_(int64_t *n, int64_t *sides, double *a, int64_t *lda, int64_t *pivots, double *b,
               int64_t *ldb, int64_t *info)
{
    int narrow[*n], status;
    dgesv_(n, sides, a, lda, narrow, b, ldb, &status);
    for (int i = 0; i < *n; i++)
        pivots[i] = narrow[i];
    *info = status;
}
