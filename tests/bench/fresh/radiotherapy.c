// Penalty of a radiotherapy plan's dose to a tumour and organs, from its beamlets' intensities.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum goal { UNIFORM, AT_LEAST, AT_MOST, EQUIVALENT_DOSE };

struct criterion {
    enum goal goal;
    int first, last; // The structure's voxels.
    double dose, weight, exponent;
};

// The influence matrix is stored by beamlet, in single precision.
static struct plan {
    int beams, side, voxels, criteria, *column, *voxel;
    float *influence;
    struct criterion criterion[5];
} plan;

static double penalty(const struct criterion *c, const double *dose)
{
    double sum = 0;
    for (int v = c->first; v < c->last; v++) {
        double excess = dose[v] - c->dose;
        switch (c->goal) {
        case UNIFORM:
            sum += excess * excess;
            break;
        case AT_LEAST:
            sum += excess < 0 ? excess * excess : 0;
            break;
        case AT_MOST:
            sum += excess > 0 ? excess * excess : 0;
            break;
        case EQUIVALENT_DOSE:
            sum += pow(dose[v], c->exponent);
            break;
        }
    }
    double mean = sum / (c->last - c->first);
    return c->goal == EQUIVALENT_DOSE ? pow(mean, 1 / c->exponent) / c->dose : mean;
}

static void objective(const double *fluence, const struct plan *p, double *value)
{
    double *dose = calloc(p->voxels, sizeof *dose), roughness = 0;
    for (int b = 0; b < p->beams * p->side * p->side; b++)
        for (int k = p->column[b]; k < p->column[b + 1]; k++)
            dose[p->voxel[k]] += p->influence[k] * fluence[b];
    // Steps along a pair of leaves take time to deliver.
    for (int row = 0; row < p->beams * p->side; row++)
        for (int i = 1; i < p->side; i++) {
            double step = fluence[row * p->side + i] - fluence[row * p->side + i - 1];
            roughness += step * step;
        }
    *value = 0.01 * roughness;
    for (int c = 0; c < p->criteria; c++)
        *value += p->criterion[c].weight * penalty(&p->criterion[c], dose);
    free(dose);
}

size_t bench_setup(int large)
{
    int beams = large ? 7 : 3, side = large ? 16 : 5, n = large ? 200000 : 1600;
    int beamlets = beams * side * side, reach = large ? 2400 : 200, entries = 0;
    plan = (struct plan){beams, side, n, 5};
    plan.criterion[0] = (struct criterion){UNIFORM, 0, n / 5, 60, 1};
    plan.criterion[1] = (struct criterion){AT_LEAST, 0, n / 5, 57, 5};
    plan.criterion[2] = (struct criterion){EQUIVALENT_DOSE, n / 5, n / 4, 45, 100, 7.4};
    plan.criterion[3] = (struct criterion){EQUIVALENT_DOSE, n / 4, n / 3, 26, 50, 1.3};
    plan.criterion[4] = (struct criterion){AT_MOST, n / 5, n, 50, 0.5};
    plan.column = calloc(beamlets + 1, sizeof(int));
    plan.voxel = malloc(2 * beamlets * reach * sizeof(int));
    plan.influence = malloc(2 * beamlets * reach * sizeof(float));
    for (int b = 0; b < beamlets; b++) {
        // A beamlet crosses the grid in short runs of voxels.
        for (int run = 0; run < reach / 4; run++) {
            int start = (int)((run + bench_random(0, 1)) * (n - 6) * 4 / reach);
            for (int k = (int)bench_random(2, 7), v = start; k > 0; k--) {
                plan.voxel[entries] = v++;
                plan.influence[entries++] = bench_random(0, 100.0 * n / beamlets / reach);
            }
        }
        plan.column[b + 1] = entries;
    }
    return beamlets;
}

void bench_input(double *x)
{
    for (int b = 0; b < plan.beams * plan.side * plan.side; b++)
        x[b] = bench_random(0.5, 1.5);
}

double bench_primal(const double *x)
{
    double value;
    objective(x, &plan, &value);
    return value;
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE_OUTPUT(objective, enzyme_dup, x, dx, enzyme_const, &plan);
}
