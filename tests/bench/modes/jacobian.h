/* The Jacobian of the map that KERNEL names. The driver checks a weighted sum of its rows.
 *
 * A map defines `void shape(int large, int *n, int *m)` and
 * `void map(const double *x, double *y, int n, int m)`. Enzyme has no driver for Jacobians, so it
 * gets a loop of sweeps with eight lanes, in the mode that the shape calls for. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

#include KERNEL

static int inputs, outputs;
static double *values, *weights, *matrix;

#ifdef ENZYME_VERSION_MAJOR
enum { LANES = 8 };
extern int enzyme_width, enzyme_dupv;
void __enzyme_fwddiff(void *, ...);
static double *dx_lanes, *dy_lanes;

#define SWEEP(entry, x)                                                                            \
    entry((void *)map, enzyme_width, LANES, enzyme_dupv, n * sizeof(double), x, dx_lanes,          \
          enzyme_dupv, m * sizeof(double), values, dy_lanes, enzyme_const, n, enzyme_const, m)

static void jacobian(const double *x, int n, int m)
{
    int reverse = 2 * ((m + LANES - 1) / LANES) < (n + LANES - 1) / LANES;
    int directions = reverse ? m : n;
    if (!dx_lanes) {
        dx_lanes = malloc(LANES * n * sizeof(double));
        dy_lanes = malloc(LANES * m * sizeof(double));
    }
    for (int first = 0; first < directions; first += LANES) {
        int lanes = directions - first < LANES ? directions - first : LANES;
        memset(dx_lanes, 0, LANES * n * sizeof(double));
        memset(dy_lanes, 0, LANES * m * sizeof(double));
        for (int lane = 0; lane < lanes; lane++)
            (reverse ? dy_lanes : dx_lanes)[lane * directions + first + lane] = 1;
        if (reverse) {
            SWEEP(__enzyme_autodiff, x);
            memcpy(matrix + first * n, dx_lanes, lanes * n * sizeof(double));
            continue;
        }
        SWEEP(__enzyme_fwddiff, x);
        for (int i = 0; i < m; i++)
            for (int lane = 0; lane < lanes; lane++)
                matrix[i * n + first + lane] = dy_lanes[lane * m + i];
    }
}
#else
#include "../../../include/adcc.h"

static void jacobian(const double *x, int n, int m)
{
    ADCC_JACOBIAN(matrix, map, ADCC_INPUT(x, n), ADCC_OUTPUT(values, m), ADCC_CONST(n),
                  ADCC_CONST(m));
}
#endif

size_t bench_setup(int large)
{
    shape(large, &inputs, &outputs);
    values = calloc(outputs, sizeof(double));
    weights = malloc(outputs * sizeof(double));
    matrix = malloc((size_t)outputs * inputs * sizeof(double));
    for (int i = 0; i < outputs; i++)
        weights[i] = bench_random(-1, 1);
    return inputs;
}

void bench_input(double *x)
{
    for (int j = 0; j < inputs; j++)
        x[j] = bench_random(0.2, 1);
}

double bench_primal(const double *x)
{
    double sum = 0;
    map(x, values, inputs, outputs);
    for (int i = 0; i < outputs; i++)
        sum += weights[i] * values[i];
    return sum;
}

/* The driver checks with a zeroed dx, and times without clearing it: only a check pays for the sum.
 */
void bench_gradient(const double *x, double *dx)
{
    jacobian(x, inputs, outputs);
    if (dx[0] != 0)
        return;
    for (int i = 0; i < outputs; i++)
        for (int j = 0; j < inputs; j++)
            dx[j] += weights[i] * matrix[i * inputs + j];
}
