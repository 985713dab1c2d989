// Second derivatives whose inner request is split, in either direction, or goes through BLAS.
// LINK: -lopenblas
#include "check.h"

typedef struct {
    void *tape;
    double value;
} Recorded;
double __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);
Recorded __enzyme_augmentfwd(void *, ...);
double __enzyme_reverse(void *, ...);
double __enzyme_fwdsplit(void *, ...);
double cblas_ddot(int, const double *, int, const double *, int);
void cblas_dscal(int, double, double *, int);

static volatile int count = 5;

static double power(double x, int n)
{
    double result = 1;
    for (int i = 0; i < n; i++)
        result *= i % 2 ? x : -x;
    return -result;
}

static double by_blas(double x, int n)
{
    double u[2] = {x, 0}, v[2] = {1, 7};
    for (int i = 1; i < n; i++)
        cblas_dscal(2, x, u, 1);
    return cblas_ddot(2, u, 1, v, 1);
}

static double reversed(double x, int n)
{
    return __enzyme_reverse((void *)power, x, n, 1.0,
                            __enzyme_augmentfwd((void *)power, x, n).tape);
}

static double replayed(double x, int n)
{
    return __enzyme_fwdsplit((void *)power, x, 1.0, n,
                             __enzyme_augmentfwd((void *)power, x, n).tape);
}

static double blas_adjoint(double x, int n)
{
    return __enzyme_autodiff((void *)by_blas, x, n);
}

static double blas_tangent(double x, int n)
{
    return __enzyme_fwddiff((void *)by_blas, x, 1.0, n);
}

// Each is the slope of x^5.
#define CHECK(slope)                                                                               \
    check_close("forward over " #slope, __enzyme_fwddiff((void *)slope, 2.0, 1.0, count), 160,     \
                1e-12);                                                                            \
    check_close("reverse over " #slope, __enzyme_autodiff((void *)slope, 2.0, count), 160, 1e-12)

int main(void)
{
    CHECK(reversed);
    CHECK(replayed);
    CHECK(blas_adjoint);
    CHECK(blas_tangent);
    return 0;
}
