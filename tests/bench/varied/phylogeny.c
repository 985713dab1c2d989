// Log-likelihood of aligned DNA on an evolutionary tree, by pruning, from the branches' lengths.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

// The leaves are numbered first, and every node before its parent.
struct tree {
    int leaves, sites, *parent;
    unsigned char *bases;
};

static struct tree family;

// Kimura's model; transitions exchange the bases 0 and 1, or 2 and 3.
static void substitution(double length, double p[4][4])
{
    double slow = exp(-length), fast = exp(-1.5 * length);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            if (i / 2 != j / 2)
                p[i][j] = 0.25 - 0.25 * slow;
            else
                p[i][j] = 0.25 + 0.25 * slow + (i == j ? 0.5 : -0.5) * fast;
}

static double likelihood(const double *lengths, const struct tree *t)
{
    int sites = t->sites, root = 2 * t->leaves - 2;
    double (*partial)[4] = malloc((root + 1) * sites * sizeof *partial), p[4][4], total = 0;
    for (int k = 0; k < (root + 1) * sites; k++)
        for (int i = 0; i < 4; i++)
            partial[k][i] = k >= t->leaves * sites || t->bases[k] == i;
    for (int node = 0; node < root; node++) {
        substitution(lengths[node], p);
        for (int s = 0; s < sites; s++)
            for (int i = 0; i < 4; i++) {
                double sum = 0;
                for (int j = 0; j < 4; j++)
                    sum += p[i][j] * partial[node * sites + s][j];
                partial[t->parent[node] * sites + s][i] *= sum;
            }
    }
    for (int s = 0; s < sites; s++) {
        const double *top = partial[root * sites + s];
        total += log(0.25 * (top[0] + top[1] + top[2] + top[3]));
    }
    free(partial);
    return total;
}

size_t bench_setup(int large)
{
    int leaves = family.leaves = large ? 64 : 8, sites = family.sites = large ? 2500 : 80;
    family.parent = malloc((2 * leaves - 2) * sizeof(int));
    family.bases = malloc(leaves * sites);
    for (int node = 0; node < 2 * leaves - 2; node++)
        family.parent[node] = leaves + node / 2;
    for (int k = 0; k < leaves * sites; k++)
        family.bases[k] = k < sites || bench_random(0, 1) < 0.2 ? (int)bench_random(0, 4)
                                                                : family.bases[k - sites];
    return 2 * leaves - 2;
}

void bench_input(double *x)
{
    for (int i = 0; i < 2 * family.leaves - 2; i++)
        x[i] = bench_random(0.02, 0.3);
}

double bench_primal(const double *x)
{
    return likelihood(x, &family);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(likelihood, enzyme_dup, x, dx, enzyme_const, &family);
}
