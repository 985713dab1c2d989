#include "ranks.h"

#include <unistd.h>

static int left_of(int r)
{
    return (r + size - 1) % size;
}

/* A chain of blocking calls, whose ends talk to nobody, and whose messages are short. */
static double chain_on(double all[][N], int r)
{
    double y[N] = {0};
    for (int q = 0; q <= r; q++)
        for (int i = 0; i < N; i++)
            y[i] = (q && i < 3 ? y[i] : all[q][0]) * all[q][i];
    return score(y, N, r) * (r ? 3 : 1);
}

CASE(chain)
{
    double y[N] = {x[0], x[0], x[0], x[0]};
    MPI_Status status;
    int count;
    MPI_Recv(y, N, MPI_DOUBLE, rank ? rank - 1 : MPI_PROC_NULL, 1, WORLD, &status);
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    for (int i = 0; i < N; i++)
        y[i] *= x[i];
    MPI_Send(y, 3, MPI_DOUBLE, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 1, WORLD);
    return score(y, N, rank) * (count ? count : 1);
}

/* Messages with one tag complete in the opposite order, and one of them is constant. They are too
 * long to be buffered. */
static double ring_on(double all[][N], int r)
{
    const double *left = all[left_of(r)], *further = all[left_of(left_of(r))];
    return sin(left[0] * all[r][1]) + left[2] * left[3] * 7 + further[0] * left[1] * all[r][2];
}

CASE(ring)
{
    enum { LONG = 20000 };
    static const double seven = 7;
    double *out = (double *)calloc(4 * LONG, sizeof *x), *in = out + 2 * LONG, constant = x[0];
    int right = (rank + 1) % size;
    MPI_Request sends[3], receives[3];
    for (int i = 0; i < 2; i++)
        MPI_Irecv(in + i * LONG, LONG, MPI_DOUBLE, left_of(rank), 0, WORLD, &receives[i]);
    MPI_Irecv(&constant, 1, MPI_DOUBLE, left_of(rank), 0, WORLD, &receives[2]);
    out[5] = x[0];
    out[2 * LONG - 1] = x[2] * x[3];
    for (int i = 0; i < 2; i++)
        MPI_Isend(out + i * LONG, LONG, MPI_DOUBLE, right, 0, WORLD, &sends[i]);
    MPI_Isend(&seven, 1, MPI_DOUBLE, right, 0, WORLD, &sends[2]);
    for (int i = 3; i-- > 0;)
        MPI_Wait(&receives[i], MPI_STATUS_IGNORE);
    MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
    double product = in[5] * x[1], passed;
    MPI_Sendrecv(&product, 1, MPI_DOUBLE, right, 2, &passed, 1, MPI_DOUBLE, left_of(rank), 2, WORLD,
                 MPI_STATUS_IGNORE);
    double result = sin(product) + in[2 * LONG - 1] * constant + passed * x[2];
    free(out);
    return result;
}

/* Rank 0 still listens to anyone when rank 1 is ready to send adjoints back to it. */
static double wildcards_on(double all[][N], int r)
{
    double sum = r ? all[0][0] * all[r][1] : 0;
    for (int q = 1; !r && q < size; q++)
        sum += sin(all[0][0] * all[q][2]) * all[0][q] * (10 + q);
    return sum;
}

CASE(wildcards)
{
    double got[MOST], sum = 0;
    MPI_Request requests[MOST];
    MPI_Status statuses[MOST];
    if (rank) {
        MPI_Recv(got, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
        double reply = sin(got[0] * x[2]);
        usleep(rank > 1 ? 20000 : 0);
        MPI_Send(&reply, 1, MPI_DOUBLE, 0, 10 + rank, WORLD);
        return got[0] * x[1];
    }
    for (int q = 1; q < size; q++) {
        MPI_Irecv(&got[q], 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[q]);
        MPI_Send(x, 1, MPI_DOUBLE, q, 0, WORLD);
    }
    MPI_Waitall(size - 1, requests + 1, statuses + 1);
    for (int q = 1; q < size; q++)
        sum += got[q] * x[statuses[q].MPI_SOURCE] * statuses[q].MPI_TAG;
    return sum;
}

/* A collective runs while long messages are under way, and they are complex numbers. */
static double overlap_on(double all[][N], int r)
{
    double sum = 0;
    for (int q = 0; q < size; q++)
        sum += all[q][0];
    return r ? sum * all[r - 1][1] * sin(all[r - 1][2]) : sum;
}

CASE(overlap)
{
    enum { LONG = 10000 };
    double (*z)[2] = (double (*)[2])calloc(2 * LONG, sizeof *z), sum;
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    for (int i = 0; i < LONG; i++)
        z[i][0] = z[LONG + i][0] = x[1], z[i][1] = x[2];
    if (rank + 1 < size)
        MPI_Isend(z, LONG, MPI_C_DOUBLE_COMPLEX, rank + 1, 0, WORLD, &requests[0]);
    if (rank)
        MPI_Irecv(z + LONG, LONG, MPI_C_DOUBLE_COMPLEX, rank - 1, 0, WORLD, &requests[1]);
    MPI_Allreduce(x, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    for (int index = 0; index != MPI_UNDEFINED;)
        MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    sum *= rank ? z[LONG + 7][0] * sin(z[2 * LONG - 1][1]) : 1;
    free(z);
    return sum;
}

static double reductions_on(double all[][N], int r)
{
    double y[6] = {0, 0, 9, -9, 0, all[size - 1][0] * all[r][1]};
    for (int q = 0; q < size; q++) {
        y[0] += all[q][0];
        y[1] += all[q][1];
        y[2] = fmin(y[2], all[q][2]);
        y[3] = fmax(y[3], all[q][3]);
        y[4] += r ? 0 : all[q][0] * all[q][3];
    }
    y[3] = r ? all[r][3] : y[3];
    return score(y, 6, r) * size + y[0] / 1024;
}

CASE(reductions)
{
    double y[6] = {x[0], x[1], 0, x[3], 0, x[0]}, product = x[0] * x[3];
    float narrow = (float)x[0], narrow_sum;
    int one = 1, ranks;
    MPI_Allreduce(MPI_IN_PLACE, y, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Allreduce(x + 2, y + 2, 1, MPI_DOUBLE, MPI_MIN, WORLD);
    MPI_Reduce(rank ? y + 3 : MPI_IN_PLACE, rank ? NULL : y + 3, 1, MPI_DOUBLE, MPI_MAX, 0, WORLD);
    MPI_Reduce(&product, y + 4, 1, MPI_DOUBLE, MPI_SUM, 0, WORLD);
    MPI_Barrier(WORLD);
    MPI_Bcast(y + 5, 1, MPI_DOUBLE, size - 1, WORLD);
    MPI_Allreduce(&narrow, &narrow_sum, 1, MPI_FLOAT, MPI_SUM, WORLD);
    MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, WORLD);
    y[5] *= x[1];
    return score(y, 6, rank) * ranks + narrow_sum / 1024;
}

static double even_on(double all[][N], int r)
{
    double sum = score(&all[0][r], 1, r);
    for (int q = 0; q < size; q++)
        sum +=
            all[q][r] * (q + 2) + all[q][1] * all[r][q] + (r ? 0 : sin(all[q][2] * all[q][3] + q));
    return sum;
}

CASE(even)
{
    double mine, swapped[MOST], seconds[MOST], pairs[MOST][2];
    MPI_Scatter(x, 1, MPI_DOUBLE, &mine, 1, MPI_DOUBLE, 0, WORLD);
    MPI_Alltoall(x, 1, MPI_DOUBLE, swapped, 1, MPI_DOUBLE, WORLD);
    seconds[rank] = x[1];
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, seconds, 1, MPI_DOUBLE, WORLD);
    MPI_Gather(x + 2, 2, MPI_DOUBLE, pairs, 2, MPI_DOUBLE, 0, WORLD);
    double sum = score(&mine, 1, rank);
    for (int q = 0; q < size; q++)
        sum += swapped[q] * (q + 2) + seconds[q] * x[q] +
               (rank ? 0 : sin(pairs[q][0] * pairs[q][1] + q));
    return sum;
}

/* Rank q has q + 1 elements. The blocks lie backwards, with gaps that keep their old values. */
static double uneven_on(double all[][N], int r)
{
    double gathered[MOST * N], swapped[MOST * N] = {0};
    for (int i = 0; i < MOST * N; i++)
        gathered[i] = all[r][3];
    for (int q = 0; q < size; q++)
        for (int i = 0; i <= q; i++)
            gathered[(size - 1 - q) * N + i] = all[q][i];
    for (int q = 0; q < size; q++)
        for (int i = 0; i <= r; i++)
            swapped[(size - 1 - q) * N + i] = all[r][i] * all[q][0];
    return score(gathered, MOST * N, r) + score(swapped, MOST * N, r) + all[r][r] * all[r][r];
}

CASE(uneven)
{
    double gathered[MOST * N], scaled[MOST * N], swapped[MOST * N] = {0}, back[N];
    int counts[MOST], starts[MOST], own_counts[MOST];
    for (int q = 0; q < size; q++)
        counts[q] = q + 1, starts[q] = (size - 1 - q) * N, own_counts[q] = rank + 1;
    for (int i = 0; i < MOST * N; i++)
        gathered[i] = x[3];
    MPI_Allgatherv(x, rank + 1, MPI_DOUBLE, gathered, counts, starts, MPI_DOUBLE, WORLD);
    for (int i = 0; i < MOST * N; i++)
        scaled[i] = gathered[i] * x[0];
    MPI_Alltoallv(scaled, counts, starts, MPI_DOUBLE, swapped, own_counts, starts, MPI_DOUBLE,
                  WORLD);
    memcpy(scaled + starts[0], x, sizeof *x);
    MPI_Gatherv(rank ? x : MPI_IN_PLACE, rank + 1, MPI_DOUBLE, scaled, counts, starts, MPI_DOUBLE,
                0, WORLD);
    MPI_Scatterv(scaled, counts, starts, MPI_DOUBLE, rank ? back : MPI_IN_PLACE, rank + 1,
                 MPI_DOUBLE, 0, WORLD);
    return score(gathered, MOST * N, rank) + score(swapped, MOST * N, rank) +
           (rank ? back[rank] : scaled[starts[0]]) * x[rank];
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    check_chain();
    check_ring();
    check_wildcards();
    check_overlap();
    check_reductions();
    check_even();
    check_uneven();
    return MPI_Finalize();
}
