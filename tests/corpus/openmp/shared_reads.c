// The ways in which threads come to read the same data, and so to add to the same adjoints.
// FLAGS: -fopenmp
#include "threads.h"

enum { SIDE = 40, CELLS = SIDE * SIDE };

static double *spread(const double *x)
{
    double *grid = malloc(CELLS * sizeof *grid);
    for (int i = 0; i < CELLS; i++)
        grid[i] = x[i % N] * x[i / SIDE];
    return grid;
}

CASE(rows_and_columns)
{
    double *u = spread(x), sum = 0;
    int side = count - N + SIDE;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 1; i < side - 1; i++) {
        const double *row = u + i * side;
        for (int j = 1; j < side - 1; j++)
            sum += (row[j - side] - row[j + side]) * row[j - 1] * u[j * side + i] * x[j];
        for (int j = i + 1; j < side; j++)
            sum += x[i] / (1 + x[j]);
    }
    free(u);
    return sum;
}

/* The order of the iterations matters here, since a thread reads what it wrote. */
CASE(own_writes)
{
    double *u = spread(x), sum = 0;
    int side = count - N + SIDE;
#pragma omp parallel for schedule(dynamic, 4)
    for (int i = 1; i < side; i++)
        for (int j = 1; j < side; j++)
            u[i * side + j] = u[i * side + j / 2] * u[j] + u[i * side + j - 1] / 3;
    for (int i = 0; i < CELLS; i++)
        sum += u[i];
    free(u);
    return sum;
}

CASE(scattered)
{
    double *u = spread(x), sum = 0, bins[5] = {0};
    int cells = count - N + CELLS;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < cells; i++) {
        double v = u[i * 37 % cells];
        if (i % 3)
            sum += v * u[i];
#pragma omp atomic
        bins[i % 5] += v * x[i % 7];
    }
    free(u);
    return sum + bins[1] * bins[3] / 100;
}

static double walk(const double *x, int node, int depth)
{
    if (!depth)
        return x[node % N];
    return walk(x, 2 * node, depth - 1) * x[node % N] + walk(x, 2 * node + 1, depth - 1);
}

CASE(recursion_and_copies)
{
    double sum = 0;
    int n = count;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n - 8; i++) {
        double window[8];
        memcpy(window, x + i, (size_t)(i % 8 + 1) * sizeof *x);
        sum += walk(x, i, i % 4) * window[i % 8 / 2];
        for (int j = 0; j < n; j++)
            sum += x[j] * window[0];
    }
    return sum;
}

/* The pointer comes from outside, so what it points to has no shadow. */
static double *volatile workspace;

CASE(unshadowed)
{
    double *w = workspace, sum = 0;
    int n = count;
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < n; i++)
            w[i] = x[i] * x[0];
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += w[i] * w[n - 1 - i] * w[2];
    }
    return sum;
}

int main(void)
{
    workspace = malloc(N * sizeof *workspace);
    check_rows_and_columns();
    check_own_writes();
    check_scattered();
    check_recursion_and_copies();
    check_unshadowed();
    free(workspace);
    return 0;
}
