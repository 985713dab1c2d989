// A circuit simulator with global state: a rectifier's ripple from its component values, by nodal
// analysis, backward Euler steps and Newton's method with a pivoting solver.
#include "check.h"

#include <stdarg.h>

void __enzyme_autodiff(void *, ...);

enum { NODES = 4, MAX_DEVICES = 8, INPUTS = 6, STEPS = 14 };

struct device {
    void (*stamp)(struct device *);
    int plus, minus;
    double parameter[2], previous;
};

static struct device devices[MAX_DEVICES];
static int device_count;
static double matrix[NODES][NODES + 1], voltage[NODES], now;
static const double dt = 0.1;

static void connect(void (*stamp)(struct device *), int plus, int minus, int count, ...)
{
    struct device *d = &devices[device_count++];
    *d = (struct device){.stamp = stamp, .plus = plus, .minus = minus};
    va_list values;
    va_start(values, count);
    for (int i = 0; i < count; i++)
        d->parameter[i] = va_arg(values, double);
    va_end(values);
}

static double across(const struct device *d)
{
    return voltage[d->plus] - voltage[d->minus];
}

static void stamp(const struct device *d, double current, double conductance)
{
    matrix[d->plus][d->plus] += conductance;
    matrix[d->minus][d->minus] += conductance;
    matrix[d->plus][d->minus] -= conductance;
    matrix[d->minus][d->plus] -= conductance;
    matrix[d->plus][NODES] -= current;
    matrix[d->minus][NODES] += current;
}

static void resistor(struct device *d)
{
    stamp(d, across(d) / d->parameter[0], 1 / d->parameter[0]);
}

static void capacitor(struct device *d)
{
    stamp(d, d->parameter[0] * (across(d) - d->previous) / dt, d->parameter[0] / dt);
}

static void diode(struct device *d)
{
    double growth = expm1(across(d) / d->parameter[1]);
    stamp(d, d->parameter[0] * growth, d->parameter[0] * (growth + 1) / d->parameter[1]);
}

static void source(struct device *d)
{
    stamp(d, (across(d) - d->parameter[0] * sin(5 * now)) / d->parameter[1], 1 / d->parameter[1]);
}

// Node 0 is the ground. Leaves the solution in the last column.
static int eliminate(void)
{
    for (int k = 1; k < NODES; k++) {
        int pivot = k;
        for (int r = k + 1; r < NODES; r++)
            if (fabs(matrix[r][k]) > fabs(matrix[pivot][k]))
                pivot = r;
        if (matrix[pivot][k] == 0)
            return -1;
        double row[NODES + 1];
        memcpy(row, matrix[pivot], sizeof row);
        memmove(matrix[pivot], matrix[k], sizeof row);
        for (int c = k; c <= NODES; c++)
            matrix[k][c] = row[c] / row[k];
        for (int r = 1; r < NODES; r++)
            for (int c = NODES; r != k && c >= k; c--)
                matrix[r][c] -= matrix[r][k] * matrix[k][c];
    }
    return 0;
}

static int settle(void)
{
    for (int iteration = 0; iteration < 100; iteration++) {
        memset(matrix, 0, sizeof matrix);
        for (int i = 0; i < device_count; i++)
            devices[i].stamp(&devices[i]);
        if (eliminate() != 0)
            break;
        double largest = 0;
        for (int n = 1; n < NODES; n++) {
            voltage[n] += fmin(0.3, fmax(-0.3, matrix[n][NODES]));
            largest = fmax(largest, fabs(matrix[n][NODES]));
        }
        if (largest < 1e-12)
            return 0;
    }
    return -1;
}

static double ripple(const double *p)
{
    device_count = 0;
    memset(voltage, 0, sizeof voltage);
    connect(source, 1, 0, 2, p[0], 0.2);
    connect(diode, 1, 2, 2, 1e-3, p[1]);
    connect(capacitor, 2, 0, 1, p[2]);
    connect(resistor, 2, 3, 1, p[3]);
    connect(capacitor, 3, 0, 1, p[4]);
    connect(resistor, 3, 0, 1, p[5]);
    double sum = 0, squares = 0;
    for (int step = 1; step <= STEPS; step++) {
        now = step * dt;
        if (settle() != 0)
            goto failed;
        for (int i = 0; i < device_count; i++)
            devices[i].previous = across(&devices[i]);
        sum += voltage[3];
        squares += voltage[3] * voltage[3];
    }
    return sqrt(squares / STEPS - sum * sum / (STEPS * STEPS));
failed:
    fprintf(stderr, "no operating point at t = %g, v = %g\n", now, voltage[3]);
    exit(2);
}

static double primal(double *x)
{
    return ripple(x);
}

int main(void)
{
    double x[INPUTS] = {3, 0.12, 0.4, 0.7, 0.3, 2.5}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)ripple, enzyme_dup, x, dx);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
