/* Recovers the initial temperature of a plate from its final one. The rows are shared out among
 * MPI's ranks, and each rank's among its threads. Only the state at the start of each stretch of
 * steps is kept: the adjoint takes the stretches backwards, and tapes one at a time. */
#include <adcc.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 48, STRETCHES = 4, STEPS = 6, ITERATIONS = 10 };

/* This rank's rows lie between two rows that repeat its neighbours'. */
static int rank, ranks, rows;
static size_t cells;

static void exchange_halos(double *u)
{
    int up = rank ? rank - 1 : MPI_PROC_NULL, down = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    MPI_Irecv(u, SIDE, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(u + (rows + 1) * SIDE, SIDE, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(u + SIDE, SIDE, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(u + rows * SIDE, SIDE, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* The plate conducts better where it is hot, and its edges stay at zero. */
static void step(double *u, double *next)
{
    exchange_halos(u);
#pragma omp parallel for
    for (int j = 1; j <= rows; j++)
        for (int i = j * SIDE + 1; i < (j + 1) * SIDE - 1; i++)
            next[i] = u[i] + (0.15 + 0.05 * tanh(u[i])) *
                                 (u[i - 1] + u[i + 1] + u[i - SIDE] + u[i + SIDE] - 4 * u[i]);
}

static void stretch(double *u)
{
    double *other = calloc(cells, sizeof *u);
    for (int t = 0; t < STEPS; t += 2) {
        step(u, other);
        step(other, u);
    }
    free(other);
}

/* Every rank seeds its own result, so this one's share of the misfit is all that it returns. */
static double misfit(const double *u, const double *observed)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = SIDE; i < (rows + 1) * SIDE; i++)
        sum += (u[i] - observed[i]) * (u[i] - observed[i]) / 2;
    return sum;
}

static double misfit_and_gradient(const double *initial, const double *observed, double *gradient)
{
    double *states = malloc((STRETCHES + 1) * cells * sizeof *states), *u = states;
    memcpy(u, initial, cells * sizeof *u);
    for (int i = 0; i < STRETCHES; i++, u += cells)
        stretch(memcpy(u + cells, u, cells * sizeof *u));
    memset(gradient, 0, cells * sizeof *u);
    double value = ADCC_GRADIENT(misfit, ADCC_ACTIVE(u, gradient), ADCC_CONST(observed));
    while (u > states) {
        u -= cells;
        ADCC_GRADIENT(stretch, ADCC_ACTIVE(u, gradient));
    }
    free(states);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

static void observe(double *u)
{
    int first = SIDE * rank / ranks;
    for (int j = 0; j < rows; j++)
        for (int i = 1; i < SIDE - 1; i++)
            u[(j + 1) * SIDE + i] = 2 * exp(-(pow(first + j - 22, 2) + pow(i - 28, 2)) / 60);
    for (int i = 0; i < STRETCHES; i++)
        stretch(u);
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    rows = SIDE * (rank + 1) / ranks - SIDE * rank / ranks;
    cells = (size_t)(rows + 2) * SIDE;
    double *guess = calloc(3 * cells, sizeof *guess), *observed = guess + cells,
           *gradient = observed + cells;
    observe(observed);
    for (int iteration = 0; iteration <= ITERATIONS; iteration++) {
        double value = misfit_and_gradient(guess, observed, gradient);
        for (int j = 1; j <= rows; j++)
            for (int i = j * SIDE + 1; i < (j + 1) * SIDE - 1; i++)
                guess[i] -= 1.5 * gradient[i];
        if (!rank && iteration % 5 == 0)
            printf("iteration %2d: misfit %.6e\n", iteration, value);
    }
    free(guess);
    return MPI_Finalize();
}
