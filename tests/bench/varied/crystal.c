// Crystallographic least squares on structure factors, from atoms' positions and thermal factors.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

struct reflection {
    int h, k, l;
    double amplitude, sigma;
};

struct crystal {
    int atoms, count;
    double *electrons;
    struct reflection *reflections;
};

static struct crystal sample;

static double residual(const double *sites, const struct crystal *c)
{
    const double edge = 20;
    double total = 0;
    for (int r = 0; r < c->count; r++) {
        const struct reflection *m = &c->reflections[r];
        double s2 = (m->h * m->h + m->k * m->k + m->l * m->l) / (4 * edge * edge), re = 0, im = 0;
        for (int a = 0; a < c->atoms; a++) {
            const double *site = sites + 4 * a;
            double phase = 2 * M_PI * (m->h * site[0] + m->k * site[1] + m->l * site[2]);
            double scattering = c->electrons[a] * exp(-site[3] * s2);
            re += scattering * cos(phase);
            im += scattering * sin(phase);
        }
        double error = (sqrt(re * re + im * im) - m->amplitude) / m->sigma;
        total += error * error;
    }
    return total;
}

size_t bench_setup(int large)
{
    sample.atoms = large ? 60 : 8;
    sample.count = large ? 1200 : 40;
    sample.electrons = malloc(sample.atoms * sizeof(double));
    sample.reflections = malloc(sample.count * sizeof(struct reflection));
    for (int a = 0; a < sample.atoms; a++)
        sample.electrons[a] = floor(bench_random(6, 9));
    for (int r = 0; r < sample.count; r++)
        sample.reflections[r] = (struct reflection){1 + r % 10, r / 10 % 11 - 5, r / 110,
                                                    bench_random(5, 40), bench_random(1, 3)};
    return 4 * sample.atoms;
}

void bench_input(double *x)
{
    for (int i = 0; i < 4 * sample.atoms; i++)
        x[i] = i % 4 == 3 ? bench_random(2, 8) : bench_random(0, 1);
}

double bench_primal(const double *x)
{
    return residual(x, &sample);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(residual, enzyme_dup, x, dx, enzyme_const, &sample);
}
