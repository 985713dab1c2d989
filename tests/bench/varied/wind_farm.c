// Annual energy of a wind farm with Gaussian wakes, less a spacing penalty, from its layout.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

#define DIAMETER 1.3 // Lengths are in hundreds of metres.
#define THRUST (8.0 / 9)
#define EXPANSION 0.0325
#define CUT_IN 4.0
#define RATED 9.8
#define SPEEDS 6

struct sector {
    double angle, frequency[SPEEDS];
};

static struct sector *rose;
static int sectors, turbines;

static double megawatts(double wind)
{
    if (wind < CUT_IN)
        return 0;
    if (wind >= RATED)
        return 3.35;
    return 3.35 * pow((wind - CUT_IN) / (RATED - CUT_IN), 3);
}

static double deficit(double downwind, double across)
{
    double sigma = EXPANSION * downwind + DIAMETER / sqrt(8);
    double centre = 1 - sqrt(1 - THRUST * DIAMETER * DIAMETER / (8 * sigma * sigma));
    return centre * exp(-0.5 * across * across / (sigma * sigma));
}

// Enzyme's gradient crashes if the wind rose is read through its global pointer.
static double annual_energy(const double *east, const double *north, const struct sector *rose)
{
    double along[turbines], across[turbines], mean = 0, crowding = 0;
    for (int d = 0; d < sectors; d++) {
        double c = cos(rose[d].angle), s = sin(rose[d].angle);
        for (int i = 0; i < turbines; i++) {
            along[i] = c * east[i] + s * north[i];
            across[i] = c * north[i] - s * east[i];
        }
        for (int i = 0; i < turbines; i++) {
            double squares = 1e-20;
            for (int j = 0; j < turbines; j++)
                if (along[j] < along[i])
                    squares += pow(deficit(along[i] - along[j], across[i] - across[j]), 2);
            for (int k = 0; k < SPEEDS; k++)
                mean += rose[d].frequency[k] * megawatts((4.5 + 2 * k) * (1 - sqrt(squares)));
        }
    }
    for (int i = 0; i < turbines; i++)
        for (int j = 0; j < i; j++) {
            double gap = hypot(east[i] - east[j], north[i] - north[j]);
            crowding += pow(fmax(3 * DIAMETER - gap, 0), 2);
        }
    return 8.76 * mean - crowding;
}

size_t bench_setup(int large)
{
    turbines = large ? 100 : 12;
    sectors = large ? 60 : 12;
    rose = malloc(sectors * sizeof *rose);
    for (int d = 0; d < sectors; d++) {
        rose[d].angle = 2 * M_PI * d / sectors;
        for (int k = 0; k < SPEEDS; k++)
            rose[d].frequency[k] = bench_random(0.5, 1.5) / (sectors * SPEEDS);
    }
    return 2 * turbines;
}

void bench_input(double *x)
{
    int row = (int)ceil(sqrt(turbines));
    for (int i = 0; i < turbines; i++) {
        x[i] = 5 * (i % row) + bench_random(-1, 1);
        x[turbines + i] = 5 * (i / row) + bench_random(-1, 1);
    }
}

double bench_primal(const double *x)
{
    return annual_energy(x, x + turbines, rose);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(annual_energy, enzyme_dup, x, dx, enzyme_dup, x + turbines, dx + turbines,
                  enzyme_const, rose);
}
