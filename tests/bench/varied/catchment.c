// One minus the Nash-Sutcliffe efficiency of a snow, soil and runoff model, from its parameters.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { THRESHOLD, MELT, CAPACITY, SHAPE, WILTING, PERCOLATION, QUICK, SLOW, PARAMETERS };
enum { MAX_BANDS = 16, LAGS = 4 };

struct day {
    double rain, temperature, evaporation, flow;
};

struct basin {
    int bands, days;
    struct day *record;
    double cooling[MAX_BANDS], mean_flow;
};

struct store {
    double snow, soil;
};

static struct basin basin;

// Advances one elevation band by a day, and returns the water that leaves its soil.
static double recharge(struct store *s, const double *p, const struct day *d, double cooling)
{
    double warmth = d->temperature - cooling - p[THRESHOLD], water = 0;
    if (warmth < 0) {
        s->snow += d->rain;
    } else {
        double melt = fmin(p[MELT] * warmth, s->snow);
        s->snow -= melt;
        water = d->rain + melt;
    }
    double out = water * pow(s->soil / p[CAPACITY], p[SHAPE]);
    s->soil += water - out;
    s->soil -= d->evaporation * fmin(s->soil / (p[WILTING] * p[CAPACITY]), 1);
    return out;
}

static double inefficiency(const double *p, const struct basin *b)
{
    static const double hydrograph[LAGS] = {0.2, 0.45, 0.25, 0.1};
    struct store stores[MAX_BANDS];
    double upper = 0, lower = 20, queue[LAGS] = {0}, error = 0, variance = 0;
    for (int z = 0; z < b->bands; z++)
        stores[z] = (struct store){0, 0.5 * p[CAPACITY]};
    for (int t = 0; t < b->days; t++) {
        const struct day *d = &b->record[t];
        for (int z = 0; z < b->bands; z++)
            upper += recharge(&stores[z], p, d, b->cooling[z]) / b->bands;
        double sinking = fmin(p[PERCOLATION], upper);
        upper -= sinking;
        lower += sinking;
        double quick = p[QUICK] * upper, slow = p[SLOW] * lower;
        upper -= quick;
        lower -= slow;
        for (int k = 0; k < LAGS; k++)
            queue[k] = (k + 1 < LAGS ? queue[k + 1] : 0) + hydrograph[k] * (quick + slow);
        error += (queue[0] - d->flow) * (queue[0] - d->flow);
        variance += (d->flow - b->mean_flow) * (d->flow - b->mean_flow);
    }
    return error / variance;
}

size_t bench_setup(int large)
{
    basin.bands = large ? 12 : 3;
    basin.days = large ? 14600 : 180;
    basin.record = malloc(basin.days * sizeof(struct day));
    for (int z = 0; z < basin.bands; z++)
        basin.cooling[z] = 8.0 * z / basin.bands;
    for (int t = 0; t < basin.days; t++) {
        double season = sin(2 * M_PI * t / 365), rain = fmax(bench_random(-15, 15), 0);
        basin.record[t] = (struct day){rain, 6 + 11 * season + bench_random(-4, 4),
                                       1.6 + 1.4 * season, 2 + season + bench_random(0, 1)};
        basin.mean_flow += basin.record[t].flow / basin.days;
    }
    return PARAMETERS;
}

void bench_input(double *x)
{
    static const double guess[PARAMETERS] = {0.5, 3, 250, 2.2, 0.7, 1.5, 0.2, 0.03};
    for (int i = 0; i < PARAMETERS; i++)
        x[i] = guess[i];
}

double bench_primal(const double *x)
{
    return inefficiency(x, &basin);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(inefficiency, enzyme_dup, x, dx, enzyme_const, &basin);
}
