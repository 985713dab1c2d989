// Flow through a channel by lattice Boltzmann steps, less a volume penalty, from its porosity.
#include "bench.h"

#include <stdlib.h>
#include <string.h>

#define Q 9

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};

struct channel {
    int nx, ny, steps;
    double omega, force, fluid_share;
};

static struct channel channel;

static double equilibrium(int q, double rho, double ux, double uy)
{
    double cu = 3 * (cx[q] * ux + cy[q] * uy);
    return weight[q] * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}

// The channel is periodic along x, and its walls bounce populations back.
static void collide_and_stream(const struct channel *c, const double *porosity, const double *f,
                               double *next)
{
    for (int y = 0; y < c->ny; y++)
        for (int x = 0; x < c->nx; x++) {
            int cell = y * c->nx + x;
            double rho = 0, ux = 0, uy = 0;
            for (int q = 0; q < Q; q++) {
                rho += f[Q * cell + q];
                ux += cx[q] * f[Q * cell + q];
                uy += cy[q] * f[Q * cell + q];
            }
            double solid = 1 - porosity[cell], open = 1 - solid * solid * solid;
            ux = open * (ux / rho + c->force / c->omega);
            uy = open * uy / rho;
            for (int q = 0; q < Q; q++) {
                double out =
                    (1 - c->omega) * f[Q * cell + q] + c->omega * equilibrium(q, rho, ux, uy);
                int to_x = (x + cx[q] + c->nx) % c->nx, to_y = y + cy[q];
                if (to_y < 0 || to_y >= c->ny)
                    next[Q * cell + opposite[q]] = out;
                else
                    next[Q * (to_y * c->nx + to_x) + q] = out;
            }
        }
}

static double throughput(const double *porosity, const struct channel *c)
{
    int cells = c->nx * c->ny;
    double *f = malloc(Q * cells * sizeof *f), *next = malloc(Q * cells * sizeof *next);
    for (int i = 0; i < cells; i++)
        for (int q = 0; q < Q; q++)
            f[Q * i + q] = weight[q];
    for (int t = 0; t < c->steps; t++) {
        collide_and_stream(c, porosity, f, next);
        memcpy(f, next, Q * cells * sizeof *f); // Enzyme is wrong if the pointers are swapped.
    }
    double flow = 0, volume = 0;
    for (int i = 0; i < cells; i++) {
        for (int q = 0; q < Q; q++)
            flow += cx[q] * f[Q * i + q];
        volume += porosity[i];
    }
    free(f);
    free(next);
    double excess = volume / cells - c->fluid_share;
    return flow / (cells * c->force) - 10 * excess * excess;
}

size_t bench_setup(int large)
{
    channel = (struct channel){large ? 48 : 10, large ? 24 : 6, large ? 130 : 8, 1.2, 1e-3, 0.5};
    return channel.nx * channel.ny;
}

void bench_input(double *x)
{
    for (int i = 0; i < channel.nx * channel.ny; i++)
        x[i] = bench_random(0.3, 0.95);
}

double bench_primal(const double *x)
{
    return throughput(x, &channel);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(throughput, enzyme_dup, x, dx, enzyme_const, &channel);
}
