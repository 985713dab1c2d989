// A solve with the symbols and pivots of an ILP64 library, in split mode: the caller overwrites
// everything between the halves, and reverses the tape twice.
// WITH: wide.c
// LINK: -lopenblas
// LEVELS: O2
#include "check.h"

typedef struct {
    void *tape;
    double value;
} Recorded;
Recorded __enzyme_augmentfwd(void *, ...);
void __enzyme_reverse(void *, ...);
extern int enzyme_nofree;
void dgesv_64_(int64_t *, int64_t *, double *, int64_t *, int64_t *, double *, int64_t *,
               int64_t *);

enum { N = 3, TOTAL = N * N + N };

static double solve(double *p)
{
    int64_t n = N, sides = 1, pivots[N], info;
    dgesv_64_(&n, &sides, p, &n, pivots, p + N * N, &n, &info);
    return p[N * N] * p[TOTAL - 1] + p[N + 1];
}

int main(void)
{
    double p[TOTAL] = {1, 4, 2, 5, 1, 1, 2, 0, 3, 1, 2, 3}, w[TOTAL], d[TOTAL] = {0};
    memcpy(w, p, sizeof p);
    void *tape = __enzyme_augmentfwd((void *)solve, w, d).tape;
    memset(w, 0, sizeof w);
    __enzyme_reverse((void *)solve, enzyme_nofree, w, d, 1.0, tape);
    check_gradient(solve, p, d, TOTAL);
    memset(d, 0, sizeof d);
    __enzyme_reverse((void *)solve, w, d, 1.0, tape);
    check_gradient(solve, p, d, TOTAL);
    return 0;
}
