// The stencil on MPI's ranks. Rank 0 runs the driver, and tells the others what to compute.
#include "bench.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256, STEPS = 16 };
enum command { STOP, PRIMAL, GRADIENT };

static int rank, ranks;

static double loss(const double *x, int rows, int n)
{
    double *u = calloc((rows + 2) * n, sizeof *u), *next = calloc((rows + 2) * n, sizeof *u);
    int up = rank ? rank - 1 : MPI_PROC_NULL, down = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Scatter(x, rows * n, MPI_DOUBLE, u + n, rows * n, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int t = 0; t < STEPS; t++) {
        MPI_Request requests[4];
        MPI_Irecv(u, n, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(u + (rows + 1) * n, n, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(u + n, n, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(u + rows * n, n, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        for (int j = 1; j <= rows; j++)
            for (int i = 1; i < n - 1; i++) {
                double c = u[j * n + i], around = u[j * n + i - 1] + u[j * n + i + 1] +
                                                  u[(j - 1) * n + i] + u[(j + 1) * n + i];
                next[j * n + i] = c + 0.2 * (around - 4 * c) + 0.01 * c * (1 - c * c);
            }
        double *old = u;
        u = next;
        next = old;
    }
    double own = 0, total = 0;
    for (int i = n; i < (rows + 1) * n; i++)
        own += u[i] * u[i];
    MPI_Reduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    free(u);
    free(next);
    return total;
}

static int agree(int command)
{
    MPI_Bcast(&command, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return command;
}

static void differentiate(const double *x, double *dx)
{
    DIFFERENTIATE(loss, enzyme_dup, x, dx, enzyme_const, SIDE / ranks, enzyme_const, SIDE);
}

static void finish(void)
{
    if (!rank)
        agree(STOP);
    MPI_Finalize();
}

size_t bench_setup(int large)
{
    static volatile double sink;
    (void)large;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    atexit(finish);
    if (!rank)
        return SIDE * SIDE;
    for (int command; (command = agree(STOP)) != STOP;)
        if (command == PRIMAL)
            sink = sink + loss(NULL, SIDE / ranks, SIDE);
        else
            differentiate(NULL, NULL);
    exit(0);
}

void bench_input(double *x)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        x[i] = bench_random(-0.5, 1);
}

double bench_primal(const double *x)
{
    agree(PRIMAL);
    return loss(x, SIDE / ranks, SIDE);
}

void bench_gradient(const double *x, double *dx)
{
    agree(GRADIENT);
    differentiate(x, dx);
}
