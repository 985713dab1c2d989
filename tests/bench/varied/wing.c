// Induced drag of a wing held to a target lift, by lifting-line theory, from its chords and twists.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int panels, sweeps;
    double *edge, *middle;
    double speed, lift;
} Wing;

static Wing wing;

static double section_lift(double alpha)
{
    const double most = 1.4;
    return most * tanh(2 * M_PI * alpha / most);
}

// The downwash at y from all the trailing vortices.
static double downwash(const Wing *w, const double *gamma, double y)
{
    double sum = 0;
    for (int j = 0; j < w->panels; j++)
        sum += gamma[j] * (1 / (y - w->edge[j]) - 1 / (y - w->edge[j + 1]));
    return sum / (4 * M_PI);
}

static double drag(const double *design, const Wing *w)
{
    int n = w->panels;
    const double *chord = design, *twist = design + n;
    double *gamma = calloc(n, sizeof *gamma), *wash = malloc(n * sizeof *wash);
    for (int sweep = 0; sweep < w->sweeps; sweep++) {
        for (int i = 0; i < n; i++)
            wash[i] = downwash(w, gamma, w->middle[i]);
        for (int i = 0; i < n; i++) {
            // Enzyme cannot differentiate the intrinsic for atan.
            double alpha = twist[i] - atan2(wash[i], w->speed);
            double wanted = 0.5 * w->speed * chord[i] * section_lift(alpha);
            double relax = 0.7 / (1 + chord[i] / (w->edge[i + 1] - w->edge[i]));
            gamma[i] += relax * (wanted - gamma[i]);
        }
    }
    double lift = 0, induced = 0;
    for (int i = 0; i < n; i++) {
        double width = w->edge[i + 1] - w->edge[i];
        lift += w->speed * gamma[i] * width;
        induced += downwash(w, gamma, w->middle[i]) * gamma[i] * width;
    }
    free(gamma);
    free(wash);
    return induced + 100 * pow(lift / w->lift - 1, 2);
}

size_t bench_setup(int large)
{
    int n = wing.panels = large ? 200 : 16;
    wing.sweeps = large ? 60 : 14;
    wing.speed = 30;
    wing.lift = 2500;
    wing.edge = malloc((n + 1) * sizeof(double));
    wing.middle = malloc(n * sizeof(double));
    for (int i = 0; i <= n; i++)
        wing.edge[i] = -6 * cos(M_PI * i / n);
    for (int i = 0; i < n; i++)
        wing.middle[i] = -6 * cos(M_PI * (i + 0.5) / n);
    return 2 * n;
}

void bench_input(double *x)
{
    for (int i = 0; i < wing.panels; i++) {
        x[i] = 1.4 - 0.12 * fabs(wing.middle[i]);
        x[wing.panels + i] = bench_random(0.07, 0.09);
    }
}

double bench_primal(const double *x)
{
    return drag(x, &wing);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(drag, enzyme_dup, x, dx, enzyme_const, &wing);
}
