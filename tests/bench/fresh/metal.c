// Embedded-atom energy of a periodic metal, by tabulated potentials, from its atoms' positions.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int knots;
    double inverse_step, (*coefficient)[4];
} Table;

typedef struct {
    int atoms, *first, *neighbour; // Each pair is listed once.
    double box, cutoff;
    Table pair, density, embedding;
} System;

static System metal;
static double (*site)[3];

static inline double lookup(const Table *t, double x)
{
    double p = x * t->inverse_step;
    int m = (int)p;
    if (m > t->knots - 1)
        m = t->knots - 1;
    p -= m;
    const double *c = t->coefficient[m];
    return ((c[3] * p + c[2]) * p + c[1]) * p + c[0];
}

static double distance_squared(const double *a, const double *b, double box)
{
    double r2 = 0;
    for (int k = 0; k < 3; k++) {
        double d = a[k] - b[k];
        d -= box * rint(d / box);
        r2 += d * d;
    }
    return r2;
}

static double energy(const double *x, const System *s)
{
    double total = 0, *rho = calloc(s->atoms, sizeof *rho);
    for (int i = 0; i < s->atoms; i++)
        for (int n = s->first[i]; n < s->first[i + 1]; n++) {
            int j = s->neighbour[n];
            double r2 = distance_squared(x + 3 * i, x + 3 * j, s->box);
            if (r2 >= s->cutoff * s->cutoff)
                continue;
            double r = sqrt(r2), share = lookup(&s->density, r);
            rho[i] += share;
            rho[j] += share;
            total += lookup(&s->pair, r);
        }
    for (int i = 0; i < s->atoms; i++)
        total += lookup(&s->embedding, rho[i]);
    free(rho);
    return total;
}

// Tabulates scale * |x - origin| ^ power on [0, end] as a Catmull-Rom spline.
static Table tabulate(double scale, double origin, double power, double end)
{
    Table t = {500, 500 / end, malloc(500 * sizeof *t.coefficient)};
    for (int m = 0; m < t.knots; m++) {
        double f[4], *c = t.coefficient[m];
        for (int k = 0; k < 4; k++)
            f[k] = scale * pow(fabs((m + k - 1) / t.inverse_step - origin), power);
        c[0] = f[1];
        c[1] = (f[2] - f[0]) / 2;
        c[2] = f[0] - 2.5 * f[1] + 2 * f[2] - f[3] / 2;
        c[3] = (f[3] - f[0]) / 2 + 1.5 * (f[1] - f[2]);
    }
    return t;
}

size_t bench_setup(int large)
{
    int cells = large ? 23 : 4, n = 2 * cells * cells * cells, pairs = 0;
    metal = (System){
        n,   calloc(n + 1, sizeof(int)), malloc(60 * n * sizeof(int)), 3.16 * cells,
        4.5, tabulate(0.02, 4.5, 6, 5),  tabulate(0.2, 4.5, 3, 5),     tabulate(-1.9, 0, 0.5, 60)};
    site = malloc(n * sizeof *site);
    for (int i = 0; i < n; i++)
        for (int k = 0, cell = i / 2; k < 3; k++, cell /= cells)
            site[i][k] = 3.16 * (cell % cells + 0.5 * (i % 2));
    for (int i = 0; i < n; metal.first[++i] = pairs)
        for (int j = 0; j < i; j++)
            if (sqrt(distance_squared(site[i], site[j], metal.box)) < metal.cutoff + 0.4)
                metal.neighbour[pairs++] = j;
    return 3 * n;
}

void bench_input(double *x)
{
    for (int i = 0; i < 3 * metal.atoms; i++)
        x[i] = site[i / 3][i % 3] + bench_random(-0.1, 0.1);
}

double bench_primal(const double *x)
{
    return energy(x, &metal);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(energy, enzyme_dup, x, dx, enzyme_const, &metal);
}
