// Hessian-vector products through products, factorisations and solves, in all three orders of the
// modes. A zero in the direction, and a zero alpha, must not cut a term short.
// LINK: -lopenblas
// LEVELS: O2
#include "check.h"
#include <cblas.h>

void __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);
void dpotrf_(const char *, const int *, double *, const int *, int *, size_t);

enum { N = 3, X = N * N, ALPHA = X + N, TOTAL = ALPHA + 1 };

static double energy(const double *p)
{
    double s[N * N] = {0}, y[N];
    int n = N, info;
    for (int i = 0; i < N; i++)
        s[i * (N + 1)] = 2;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, N, N, 1, p, N, 1, s, N);
    dpotrf_("L", &n, s, &n, &info, 1);
    cblas_dcopy(N, p + X, 1, y, 1);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, N, N, p[ALPHA], p, N, p + X, 1, 1, y, 1);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, N, s, N, y, 1);
    return cblas_dnrm2(N, y, 1);
}

static double direction[TOTAL];

static void gradient(const double *p, double *g)
{
    __enzyme_autodiff((void *)energy, p, g);
}

static double slope(double *p)
{
    double g[TOTAL] = {0}, sum = 0;
    gradient(p, g);
    for (int i = 0; i < TOTAL; i++)
        sum += g[i] * direction[i];
    return sum;
}

static double tangent(const double *p)
{
    return __enzyme_fwddiff((void *)energy, p, direction);
}

int main(void)
{
    double p[TOTAL], g[TOTAL] = {0}, product[3][TOTAL] = {{0}};
    check_fill(p, ALPHA, -1, 1, 1);
    check_fill(direction, TOTAL, -1, 1, 2);
    p[ALPHA] = direction[X] = 0;
    __enzyme_fwddiff((void *)gradient, p, direction, g, product[0]);
    __enzyme_autodiff((void *)tangent, p, product[1]);
    __enzyme_autodiff((void *)slope, p, product[2]);
    for (int i = 0; i < 3; i++)
        check_gradient(slope, p, product[i], TOTAL);
    return 0;
}
