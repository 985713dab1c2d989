// Neo-Hookean strain energy of a tetrahedral mesh, from the positions of its vertices.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

struct element {
    int vertex[4];
    double inverse_rest[3][3], volume;
};

static int side, count;
static struct element *mesh;

static double determinant(double f[3][3])
{
    return f[0][0] * (f[1][1] * f[2][2] - f[1][2] * f[2][1]) -
           f[0][1] * (f[1][0] * f[2][2] - f[1][2] * f[2][0]) +
           f[0][2] * (f[1][0] * f[2][1] - f[1][1] * f[2][0]);
}

static double strain_energy(const double *position, const struct element *elements, int n)
{
    double energy = 0;
    for (const struct element *e = elements; e < elements + n; e++) {
        double edge[3][3], f[3][3], stretch = 0;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                edge[i][j] = position[3 * e->vertex[j + 1] + i] - position[3 * e->vertex[0] + i];
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++) {
                f[i][j] = 0;
                for (int k = 0; k < 3; k++)
                    f[i][j] += edge[i][k] * e->inverse_rest[k][j];
                stretch += f[i][j] * f[i][j];
            }
        double swelling = log(determinant(f));
        energy += e->volume * ((stretch - 3) / 2 - swelling + 2 * swelling * swelling);
    }
    return energy;
}

size_t bench_setup(int large)
{
    side = large ? 56 : 8;
    mesh = malloc(side * side * side * sizeof *mesh);
    for (int v = 0; v < side * side * (side - 1); v++)
        if (v % side < side - 1 && v / side % side < side - 1)
            mesh[count++] = (struct element){
                {v, v + 1, v + side, v + side * side}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 1.0 / 6};
    return 3 * side * side * side;
}

void bench_input(double *x)
{
    for (int v = 0; v < side * side * side; v++) {
        int site[3] = {v % side, v / side % side, v / (side * side)};
        for (int i = 0; i < 3; i++)
            x[3 * v + i] = site[i] + bench_random(-0.1, 0.1);
    }
}

double bench_primal(const double *x)
{
    return strain_energy(x, mesh, count);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(strain_energy, enzyme_dup, x, dx, enzyme_const, mesh, enzyme_const, count);
}
