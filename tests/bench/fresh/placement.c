// Smoothed wire length of a chip's nets plus a penalty on crowding, from its cells' positions.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

struct pin {
    int cell;
    double offset[2];
};

// Lengths are in bins.
static struct design {
    int cells, nets, bins, *net_start;
    struct pin *pin;
    double *area, gamma, capacity;
} chip;

// The weighted-average model of a net's extent along one axis.
static double span(const double *position, const struct pin *pin, int pins, double gamma, int axis)
{
    double at[pins], low = INFINITY, high = -INFINITY;
    for (int p = 0; p < pins; p++) {
        at[p] = position[2 * pin[p].cell + axis] + pin[p].offset[axis];
        low = fmin(low, at[p]);
        high = fmax(high, at[p]);
    }
    double up = 0, up_moment = 0, down = 0, down_moment = 0;
    for (int p = 0; p < pins; p++) {
        double a = exp((at[p] - high) / gamma), b = exp((low - at[p]) / gamma);
        up += a;
        up_moment += a * at[p];
        down += b;
        down_moment += b * at[p];
    }
    return up_moment / up - down_moment / down;
}

static double bell(double distance)
{
    double d = fabs(distance);
    return d < 1 ? 0.5 - 0.25 * d * d : d < 2 ? 0.25 * (2 - d) * (2 - d) : 0;
}

static double overflow(const double *position, const struct design *d)
{
    double *density = calloc(d->bins * d->bins, sizeof *density), penalty = 0;
    for (int c = 0; c < d->cells; c++) {
        double x = position[2 * c], y = position[2 * c + 1];
        int left = (int)fmax(ceil(x - 2), 0), right = (int)fmin(x + 2, d->bins - 1);
        int bottom = (int)fmax(ceil(y - 2), 0), top = (int)fmin(y + 2, d->bins - 1);
        for (int j = bottom; j <= top; j++)
            for (int i = left; i <= right; i++)
                density[j * d->bins + i] += d->area[c] * bell(x - i) * bell(y - j);
    }
    for (int b = 0; b < d->bins * d->bins; b++)
        if (density[b] > d->capacity)
            penalty += (density[b] - d->capacity) * (density[b] - d->capacity);
    free(density);
    return penalty;
}

static double cost(const double *position, const struct design *d)
{
    double length = 0;
    for (int n = 0; n < d->nets; n++) {
        int start = d->net_start[n], pins = d->net_start[n + 1] - start;
        length += span(position, d->pin + start, pins, d->gamma, 0) +
                  span(position, d->pin + start, pins, d->gamma, 1);
    }
    return length + 20 * overflow(position, d);
}

size_t bench_setup(int large)
{
    int n = large ? 22000 : 110, pins = 0;
    chip = (struct design){n,
                           n + n / 10,
                           large ? 96 : 8,
                           calloc(2 * n, sizeof(int)),
                           malloc(20 * n * sizeof(struct pin)),
                           malloc(n * sizeof(double)),
                           2,
                           0.8};
    for (int c = 0; c < n; c++)
        chip.area[c] = bench_random(0.3, 1.2) * chip.bins * chip.bins / n;
    for (int net = 0; net < chip.nets; net++) {
        for (int k = (int)(1 + 1 / bench_random(0.07, 1)); k > 0; k--)
            chip.pin[pins++] = (struct pin){(net + (int)bench_random(0, 200)) % n,
                                            {bench_random(-0.2, 0.2), bench_random(-0.2, 0.2)}};
        chip.net_start[net + 1] = pins;
    }
    return 2 * n;
}

void bench_input(double *x)
{
    for (int i = 0; i < 2 * chip.cells; i++)
        x[i] = bench_random(0, chip.bins - 1);
}

double bench_primal(const double *x)
{
    return cost(x, &chip);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(cost, enzyme_dup, x, dx, enzyme_const, &chip);
}
