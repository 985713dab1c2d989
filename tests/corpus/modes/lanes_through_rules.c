// Vector mode through BLAS, whose operand is overwritten, and through custom rules of numbers;
// and __enzyme_fwdsplit through BLAS.
// LINK: -lopenblas
#include "check.h"

typedef struct {
    double first, second;
} Pair;
typedef struct {
    void *tape;
    double value;
} Recorded;
Pair __enzyme_fwddiff(void *, ...);
void __enzyme_autodiff(void *, ...);
Recorded __enzyme_augmentfwd(void *, ...);
double __enzyme_fwdsplit(void *, ...);
double cblas_ddot(int, const double *, int, const double *, int);
void cblas_dscal(int, double, double *, int);

enum { N = 5 };

// Its body has no slope, so only the rules can give one: that of a cube.
__attribute__((noinline)) double cube(double x)
{
    volatile long steps = lround(x * 1e12);
    return pow(steps * 1e-12, 3);
}

static Pair cube_forward(double x, double dx)
{
    return (Pair){cube(x), 3 * x * x * dx};
}

static double cube_augmented(double x)
{
    return cube(x);
}

static double cube_reverse(double x, double seed)
{
    return 3 * x * x * seed;
}

void *__enzyme_register_derivative_cube[] = {cube, cube_forward};
void *__enzyme_register_gradient_cube[] = {cube, cube_augmented, cube_reverse};

static double stretch(const double *x)
{
    double copy[N];
    memcpy(copy, x, sizeof copy);
    cblas_dscal(N, cblas_ddot(N, copy, 1, x, 1), copy, 1);
    return copy[1];
}

static double cubed(const double *x)
{
    return cube(stretch(x));
}

int main(void)
{
    double x[N], u[N], v[N], rows[2][N] = {{0}}, square = 0, along_u = 0, along_v = 0, want[N];
    check_fill(x, N, 0.2, 0.8, 1);
    check_fill(u, N, -1, 1, 2);
    check_fill(v, N, -1, 1, 3);
    for (int i = 0; i < N; i++)
        square += x[i] * x[i];
    for (int i = 0; i < N; i++) {
        want[i] = 2 * x[i] * x[1] + (i == 1) * square;
        along_u += want[i] * u[i];
        along_v += want[i] * v[i];
    }
    double slope = 3 * pow(square * x[1], 2);
    Pair got = __enzyme_fwddiff((void *)cubed, enzyme_width, 2, x, u, v);
    check_close("first tangent", got.first, slope * along_u, 1e-9);
    check_close("second tangent", got.second, slope * along_v, 1e-9);

    rows[1][0] = 1;
    __enzyme_autodiff((void *)cubed, enzyme_width, 2, x, rows[0], rows[1]);
    for (int i = 0; i < N; i++) {
        check_close("first adjoint", rows[0][i], slope * want[i], 1e-9);
        check_close("second adjoint", rows[1][i], slope * want[i] + (i == 0), 1e-9);
    }

    void *tape = __enzyme_augmentfwd((void *)stretch, x, u).tape;
    check_fill(x, N, 5, 9, 4);
    check_close("replay", __enzyme_fwdsplit((void *)stretch, x, u, tape), along_u, 1e-12);
    return 0;
}
