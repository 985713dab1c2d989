// Vector mode through BLAS, forward and reverse.
// LINK: -lopenblas
// LEVELS: O0 O2
#include "check.h"
#include <cblas.h>

typedef struct {
    double first, second;
} Lanes;
Lanes __enzyme_fwddiff(void *, ...);
void __enzyme_autodiff(void *, ...);

enum { N = 3, TOTAL = N * N + N };

static double form(double *p)
{
    double y[N];
    cblas_dgemv(CblasColMajor, CblasNoTrans, N, N, p[0], p, N, p + N * N, 1, 0, y, 1);
    y[1] = sin(y[1]);
    return cblas_ddot(N, y, 1, y, 1);
}

int main(void)
{
    double p[TOTAL], d[2][TOTAL] = {{0}}, e[2][TOTAL] = {{0}};
    check_fill(p, TOTAL, -1, 1, 1);
    __enzyme_autodiff((void *)form, enzyme_width, 2, p, d[0], d[1]);
    check_gradient(form, p, d[0], TOTAL);
    check_gradient(form, p, d[1], TOTAL);
    e[0][0] = e[1][N * N] = 1;
    Lanes slopes = __enzyme_fwddiff((void *)form, enzyme_width, 2, p, e[0], e[1]);
    check_close("first lane", slopes.first, d[0][0], 1e-12);
    check_close("second lane", slopes.second, d[0][N * N], 1e-12);
    return 0;
}
