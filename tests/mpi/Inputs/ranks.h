/* Each rank has N inputs and a result of its own. Its gradient is that of the sum of all results,
 * and is held against finite differences of a serial program that computes that sum. */
#include "both_modes.h"
#include <mpi.h>

enum { N = 4, MOST = 4 };
static int rank, size;
#define WORLD MPI_COMM_WORLD

static void check_ranks(const char *name, double (*serial)(double *), derivative *gradient,
                        derivative *tangent)
{
    double all[MOST * N], direction[MOST * N], found[MOST * N], x[N], dx[N] = {0}, along = 0;
    printf("%s\n", name);
    check_fill(all, MOST * N, 0.2, 1, 1);
    check_fill(direction, MOST * N, -1, 1, 2);
    gradient((double *)memcpy(x, all + rank * N, sizeof x), dx);
    MPI_Allgather(dx, N, MPI_DOUBLE, found, N, MPI_DOUBLE, WORLD);
    check_gradient(serial, all, found, (size_t)size * N);
    memcpy(dx, direction + rank * N, sizeof dx);
    double slope = tangent((double *)memcpy(x, all + rank * N, sizeof x), dx);
    MPI_Allreduce(MPI_IN_PLACE, &slope, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    for (int i = 0; i < size * N; i++)
        along += found[i] * direction[i];
    check_close("tangent", slope, along, 1e-6);
}

/* Weighs each element of what a rank ends with differently. */
static double score(const double *y, int count, int whose)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += sin(y[i] + i) * (1 + whose);
    return sum;
}

/* Defines `double name(double *x)`, whose body follows, and check_name(). Before it must come
 * name_on(all, r), the result of rank r from the inputs of all ranks. */
#define CASE(name)                                                                                 \
    DERIVATIVES(name)                                                                              \
    static double name##_serial(double *all)                                                       \
    {                                                                                              \
        double sum = 0;                                                                            \
        for (int r = 0; r < size; r++)                                                             \
            sum += name##_on((double (*)[N])all, r);                                               \
        return sum;                                                                                \
    }                                                                                              \
    static void check_##name(void)                                                                 \
    {                                                                                              \
        check_ranks(#name, name##_serial, name##_gradient, name##_tangent);                        \
    }                                                                                              \
    static double name(double *x)
