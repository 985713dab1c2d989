// Lennard-Jones energy of all pairs of particles within a cutoff, shifted to vanish there.
#include "bench.h"

static const double CUTOFF = 3.0, SPACING = 1.12;

static int side, count;

static double pair_energy(double r2)
{
    double inverse6 = 1 / (r2 * r2 * r2);
    return 4 * inverse6 * (inverse6 - 1);
}

static double energy(const double *position, int n, double cutoff)
{
    double limit = cutoff * cutoff, shift = pair_energy(limit), total = 0;
    for (int i = 0; i < n; i++) {
        const double *a = position + 3 * i;
        for (int j = i + 1; j < n; j++) {
            const double *b = position + 3 * j;
            double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2], r2 = x * x + y * y + z * z;
            if (r2 < limit)
                total += pair_energy(r2) - shift;
        }
    }
    return total;
}

size_t bench_setup(int large)
{
    side = large ? 16 : 5;
    count = side * side * side;
    return 3 * count;
}

void bench_input(double *x)
{
    for (int i = 0; i < count; i++) {
        int site[3] = {i % side, i / side % side, i / (side * side)};
        for (int k = 0; k < 3; k++)
            x[3 * i + k] = SPACING * site[k] + bench_random(-0.1, 0.1);
    }
}

double bench_primal(const double *x)
{
    return energy(x, count, CUTOFF);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(energy, enzyme_dup, x, dx, enzyme_const, count, enzyme_const, CUTOFF);
}
