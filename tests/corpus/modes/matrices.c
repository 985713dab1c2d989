// The Jacobians and Hessians of adcc.h against closed forms: wide and tall, in both precisions,
// with lengths that leave lanes over, and of functions that overwrite their input.
#include "check.h"

#include <adcc.h>

enum { MOST = 67 };
static volatile int lengths[] = {0, 1, 3, 8, 11, 43, 20, MOST};

// It adds into its output and spoils its input, so each sweep must start afresh.
static void mix(double *x, double *y, int n, int m, double scale)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            y[i] += sin(scale * (i + 1) * x[j]) * (j + 1);
    for (int j = 0; j < n; j++)
        x[j] *= 2;
}

static void check_jacobian(int n, int m)
{
    double x[MOST], y[MOST], matrix[MOST * MOST + 1];
    check_fill(x, MOST, -1, 1, 1);
    for (int i = 0; i < MOST; i++)
        y[i] = 5;
    matrix[m * n] = 7;
    ADCC_JACOBIAN(matrix, mix, ADCC_INPUT(x, n), ADCC_OUTPUT(y, m), ADCC_CONST(n), ADCC_CONST(m),
                  ADCC_CONST(0.25));
    check_close("past the matrix", matrix[m * n], 7, 0);
    for (int i = 0; i < m; i++) {
        double value = 5, rate = 0.25 * (i + 1);
        for (int j = 0; j < n; j++) {
            value += sin(rate * x[j]) * (j + 1);
            check_close("Jacobian", matrix[i * n + j], rate * cos(rate * x[j]) * (j + 1), 1e-11);
        }
        check_close("output", y[i], value, 1e-11);
    }
}

static double chain(const double *x, int n)
{
    double *cubes = malloc((n + 1) * sizeof *cubes), sum = 0;
    for (int i = 0; i < n; i++)
        cubes[i] = x[i] * x[i] * x[i];
    for (int i = 1; i < n; i++)
        sum += cubes[i - 1] * x[i];
    free(cubes);
    return sum;
}

static double chain_entry(const double *x, int n, int i, int j)
{
    int low = i < j ? i : j;
    return i == j            ? (i + 1 < n ? 6 * x[i] * x[i + 1] : 0)
           : abs(i - j) == 1 ? 3 * x[low] * x[low]
                             : 0;
}

static void check_hessian(int n)
{
    double x[MOST], v[MOST], product[MOST], matrix[MOST * MOST];
    check_fill(x, MOST, -1, 1, 2);
    check_fill(v, MOST, -1, 1, 3);
    ADCC_HESSIAN(matrix, chain, ADCC_INPUT(x, n), ADCC_CONST(n));
    ADCC_HVP(product, v, chain, ADCC_INPUT(x, n), ADCC_CONST(n));
    for (int i = 0; i < n; i++) {
        double want = 0;
        for (int j = 0; j < n; j++) {
            check_close("Hessian", matrix[i * n + j], chain_entry(x, n, i, j), 1e-12);
            want += chain_entry(x, n, i, j) * v[j];
        }
        check_close("product", product[i], want, 1e-12);
    }
}

static void polar(const float *x, float *y)
{
    y[0] = x[0] * cosf(x[1]);
    y[1] = x[0] * sinf(x[1]);
}

// Its value is the radius.
static float area_factor(const float *x)
{
    float y[2] = {0}, j[4];
    ADCC_JACOBIAN(j, polar, ADCC_INPUT(x, 2), ADCC_OUTPUT(y, 2));
    return j[0] * j[3] - j[1] * j[2];
}

int main(void)
{
    for (int i = 0; i < 8; i++) {
        check_hessian(lengths[i]);
        for (int j = 0; j < 8; j++)
            check_jacobian(lengths[i], lengths[j]);
    }
    float x[2] = {3, 0.5f}, dx[2] = {0};
    check_close("determinant", ADCC_GRADIENT(area_factor, ADCC_ACTIVE(x, dx)), 3, 1e-5);
    check_close("through a Jacobian, by the radius", dx[0], 1, 1e-5);
    check_close("through a Jacobian, by the angle", dx[1], 0, 1e-5);
    return 0;
}
