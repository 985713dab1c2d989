/* Collectives. The primal is the library's own call. Its derivative packs the blocks of one side,
 * makes a second collective, and unpacks into the other side: the same collective for tangents,
 * and its transpose for adjoints. A minimum or maximum is a sum that only its winner adds to. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

int MPI_Comm_test_inter(handle communicator, int *inter);
int MPI_Bcast(void *data, int count, handle type, int root, handle communicator);
int MPI_Reduce(const void *in, void *out, int count, handle type, handle op, int root,
               handle communicator);
int MPI_Allreduce(const void *in, void *out, int count, handle type, handle op,
                  handle communicator);
int MPI_Reduce_scatter(const void *in, void *out, const int *counts, handle type, handle op,
                       handle communicator);
int MPI_Gather(const void *in, int count, handle type, void *out, int out_count, handle out_type,
               int root, handle communicator);
int MPI_Gatherv(const void *in, int count, handle type, void *out, const int *out_counts,
                const int *out_starts, handle out_type, int root, handle communicator);
int MPI_Scatter(const void *in, int count, handle type, void *out, int out_count, handle out_type,
                int root, handle communicator);
int MPI_Scatterv(const void *in, const int *counts, const int *starts, handle type, void *out,
                 int out_count, handle out_type, int root, handle communicator);
int MPI_Allgather(const void *in, int count, handle type, void *out, int out_count, handle out_type,
                  handle communicator);
int MPI_Allgatherv(const void *in, int count, handle type, void *out, const int *out_counts,
                   const int *out_starts, handle out_type, handle communicator);
int MPI_Alltoall(const void *in, int count, handle type, void *out, int out_count, handle out_type,
                 handle communicator);
int MPI_Alltoallv(const void *in, const int *counts, const int *starts, handle type, void *out,
                  const int *out_counts, const int *out_starts, handle out_type,
                  handle communicator);

/* Those in a pair are each other's transposes. */
enum pattern { BROADCAST, REDUCE, GATHER, SCATTER, ALLGATHER, REDUCE_SCATTER, ALLREDUCE, ALLTOALL };

/* Ranges of a buffer, in floats. `packed` says where each lies once they are side by side. */
struct side {
    int count, total;
    int *lengths, *starts, *packed;
};

struct collective {
    enum pattern pattern;
    int root, rank, size;
    struct side sent, received;
    int *winners; /* of each float, in a minimum or maximum */
};

/* A buffer as a call describes it. With no `counts`, its blocks are equal and adjacent. */
struct buffer {
    const void *data;
    int count;
    const int *counts, *starts;
    handle type;
};

static struct collective *begin(struct call *call, enum pattern pattern, int root,
                                handle communicator)
{
    struct collective *c = adcc_tape_reserve(call->tape, sizeof *c, 8);
    int inter;
    MPI_Comm_test_inter(communicator, &inter);
    if (inter)
        adcc_stop("MPI collectives over intercommunicators are not supported");
    *c = (struct collective){.pattern = pattern, .root = root};
    MPI_Comm_rank(communicator, &c->rank);
    MPI_Comm_size(communicator, &c->size);
    call->communicator = communicator;
    return c;
}

static struct side describe(struct call *call, struct buffer buffer, int blocks,
                            struct shadow shadow)
{
    int floats = blocks ? (int)adcc_mpi_floats(call, buffer.type, shadow) : 0;
    if (!floats)
        return (struct side){0};
    int *all = adcc_tape_reserve(call->tape, 3 * sizeof(int) * (size_t)blocks, 8);
    struct side side = {blocks, 0, all, all + blocks, all + blocks + blocks};
    for (int i = 0; i < blocks; i++) {
        side.packed[i] = side.total;
        if (__builtin_mul_overflow(floats, buffer.counts ? buffer.counts[i] : buffer.count,
                                   &side.lengths[i]) ||
            __builtin_mul_overflow(floats,
                                   buffer.counts ? buffer.starts[i] : (int64_t)i * buffer.count,
                                   &side.starts[i]) ||
            __builtin_add_overflow(side.total, side.lengths[i], &side.total))
            adcc_stop("an MPI collective moves more floats than an int can count");
    }
    return side;
}

static struct side block_of(struct side side, int index)
{
    static const int first;
    return side.count ? (struct side){1, side.lengths[index], side.lengths + index,
                                      side.starts + index, (int *)&first}
                      : side;
}

static void communicate(const struct call *call, enum pattern pattern, char *in, struct side from,
                        char *out, struct side to)
{
    handle type = adcc_mpi_float_type(call), sum = call->abi->sum, all = call->communicator;
    int root = call->collective->root;
    switch (pattern) {
    case BROADCAST:
        memcpy(out, in, (size_t)from.total * call->width);
        MPI_Bcast(out, to.total, type, root, all);
        break;
    case REDUCE:
        MPI_Reduce(in, out, from.total, type, sum, root, all);
        break;
    case GATHER:
        MPI_Gatherv(in, from.total, type, out, to.lengths, to.packed, type, root, all);
        break;
    case SCATTER:
        MPI_Scatterv(in, from.lengths, from.packed, type, out, to.total, type, root, all);
        break;
    case ALLGATHER:
        MPI_Allgatherv(in, from.total, type, out, to.lengths, to.packed, type, all);
        break;
    case REDUCE_SCATTER:
        MPI_Reduce_scatter(in, out, from.lengths, type, sum, all);
        break;
    case ALLREDUCE:
        MPI_Allreduce(in, out, from.total, type, sum, all);
        break;
    case ALLTOALL:
        MPI_Alltoallv(in, from.lengths, from.packed, type, out, to.lengths, to.packed, type, all);
    }
}

static void clear_losers(const struct call *call, char *floats)
{
    const struct collective *c = call->collective;
    for (int i = 0; c->winners && i < c->sent.total; i++)
        if (c->winners[i] != c->rank)
            memset(floats + (size_t)i * call->width, 0, call->width);
}

static void move_derivatives(const struct call *call, enum pattern pattern, struct side from,
                             struct side to)
{
    size_t width = call->width;
    char *in = adcc_mpi_allocate((size_t)from.total * width);
    char *out = adcc_mpi_allocate((size_t)to.total * width);
    for (int i = 0; i < from.count; i++)
        adcc_mpi_read(call, in + (size_t)from.packed[i] * width, (uint64_t)from.starts[i],
                      (uint64_t)from.lengths[i]);
    if (call->tangents)
        clear_losers(call, in);
    communicate(call, pattern, in, from, out, to);
    if (!call->tangents)
        clear_losers(call, out);
    for (int i = 0; i < to.count; i++)
        adcc_mpi_write(call, out + (size_t)to.packed[i] * width, (uint64_t)to.starts[i],
                       (uint64_t)to.lengths[i]);
    free(in);
    free(out);
}

OUTLINE void adcc_mpi_undo_collective(const struct call *call)
{
    const struct collective *c = call->collective;
    move_derivatives(call, c->pattern < ALLREDUCE ? c->pattern ^ 1 : c->pattern, c->received,
                     c->sent);
}

/* Each side has no block on this rank, one, or one for each rank. A side that is in place is this
 * rank's block of the other, or all of it if they are alike. */
static void record(struct call *call, struct collective *c, struct buffer in, int in_blocks,
                   struct buffer out, int out_blocks)
{
    if (in_blocks && in.data == call->abi->in_place) {
        call->sent = call->received;
        c->received = describe(call, out, out_blocks, call->received);
        c->sent = in_blocks == out_blocks ? c->received : block_of(c->received, c->rank);
    } else if (out_blocks && out.data == call->abi->in_place) {
        call->received = call->sent;
        c->sent = describe(call, in, in_blocks, call->sent);
        c->received = block_of(c->sent, c->rank);
    } else {
        c->sent = describe(call, in, in_blocks, call->sent);
        c->received = describe(call, out, out_blocks, call->received);
    }
    if ((in_blocks && !c->sent.count && call->width) ||
        (out_blocks && !c->received.count && call->width))
        adcc_stop("an MPI collective has floats on one side and a derived datatype on the other");
    call->collective = call->width ? c : NULL;
}

static int finish(const struct call *call, int error)
{
    const struct collective *c = call->collective;
    if (c && call->tangents)
        move_derivatives(call, c->pattern, c->sent, c->received);
    return error;
}

static void record_rooted(struct call *call, enum pattern pattern, struct buffer in,
                          struct buffer out, int root, handle communicator)
{
    struct collective *c = begin(call, pattern, root, communicator);
    int at_root = c->rank != root ? 0 : pattern == GATHER || pattern == SCATTER ? c->size : 1;
    bool inwards = pattern == GATHER || pattern == REDUCE;
    record(call, c, in, inwards ? 1 : at_root, out, inwards ? at_root : 1);
}

static void record_all(struct call *call, enum pattern pattern, struct buffer in, struct buffer out,
                       handle communicator)
{
    struct collective *c = begin(call, pattern, 0, communicator);
    record(call, c, in, pattern == ALLTOALL ? c->size : 1, out, pattern == ALLREDUCE ? 1 : c->size);
}

/* The lowest rank that holds the extreme wins. */
static void find_winners(struct call *call, const char *mine, handle op)
{
    struct collective *c = call->collective;
    bool extreme = op == call->abi->min || op == call->abi->max;
    if (call->sent.start && !extreme && op != call->abi->sum)
        adcc_stop("MPI reduces floats with an operation other than MPI_SUM, MPI_MIN and MPI_MAX");
    if (!c || !extreme)
        return;
    size_t count = (size_t)c->sent.total, width = call->width;
    char *best = adcc_mpi_allocate(count * width);
    MPI_Allreduce(mine, best, (int)count, adcc_mpi_float_type(call), op, call->communicator);
    c->winners = adcc_tape_reserve(call->tape, count * sizeof(int), 8);
    for (size_t i = 0; i < count; i++)
        c->winners[i] = memcmp(mine + i * width, best + i * width, width) ? c->size : c->rank;
    MPI_Allreduce(call->abi->in_place, c->winners, (int)count, call->abi->integer, call->abi->min,
                  call->communicator);
    free(best);
}

#define EVEN(data, count, type) ((struct buffer){data, count, NULL, NULL, type})
#define UNEVEN(data, counts, starts, type) ((struct buffer){data, 0, counts, starts, type})

OUTLINE int adcc_MPI_Bcast(void *data, int count, handle type, int root, handle communicator,
                           struct call *call)
{
    record_rooted(call, BROADCAST, EVEN(data, count, type), EVEN(data, count, type), root,
                  communicator);
    return finish(call, MPI_Bcast(data, count, type, root, communicator));
}

OUTLINE int adcc_MPI_Reduce(const void *in, void *out, int count, handle type, handle op, int root,
                            handle communicator, struct call *call)
{
    record_rooted(call, REDUCE, EVEN(in, count, type), EVEN(out, count, type), root, communicator);
    find_winners(call, in == call->abi->in_place ? out : in, op);
    return finish(call, MPI_Reduce(in, out, count, type, op, root, communicator));
}

OUTLINE int adcc_MPI_Allreduce(const void *in, void *out, int count, handle type, handle op,
                               handle communicator, struct call *call)
{
    record_all(call, ALLREDUCE, EVEN(in, count, type), EVEN(out, count, type), communicator);
    find_winners(call, in == call->abi->in_place ? out : in, op);
    return finish(call, MPI_Allreduce(in, out, count, type, op, communicator));
}

#define IN_EVEN const void *in, int count, handle type
#define IN_UNEVEN const void *in, const int *counts, const int *starts, handle type
#define OUT_EVEN void *out, int out_count, handle out_type
#define OUT_UNEVEN void *out, const int *out_counts, const int *out_starts, handle out_type
#define EVEN_IN in, count, type
#define UNEVEN_IN in, counts, starts, type
#define EVEN_OUT out, out_count, out_type
#define UNEVEN_OUT out, out_counts, out_starts, out_type
#define BUFFER(shape, ...) shape(__VA_ARGS__)

#define ROOTED(name, pattern, from, to)                                                            \
    OUTLINE int adcc_##name(IN_##from, OUT_##to, int root, handle communicator, struct call *call) \
    {                                                                                              \
        record_rooted(call, pattern, BUFFER(from, from##_IN), BUFFER(to, to##_OUT), root,          \
                      communicator);                                                               \
        return finish(call, name(from##_IN, to##_OUT, root, communicator));                        \
    }
#define AMONG_ALL(name, pattern, from, to)                                                         \
    OUTLINE int adcc_##name(IN_##from, OUT_##to, handle communicator, struct call *call)           \
    {                                                                                              \
        record_all(call, pattern, BUFFER(from, from##_IN), BUFFER(to, to##_OUT), communicator);    \
        return finish(call, name(from##_IN, to##_OUT, communicator));                              \
    }

ROOTED(MPI_Gather, GATHER, EVEN, EVEN)
ROOTED(MPI_Gatherv, GATHER, EVEN, UNEVEN)
ROOTED(MPI_Scatter, SCATTER, EVEN, EVEN)
ROOTED(MPI_Scatterv, SCATTER, UNEVEN, EVEN)
AMONG_ALL(MPI_Allgather, ALLGATHER, EVEN, EVEN)
AMONG_ALL(MPI_Allgatherv, ALLGATHER, EVEN, UNEVEN)
AMONG_ALL(MPI_Alltoall, ALLTOALL, EVEN, EVEN)
AMONG_ALL(MPI_Alltoallv, ALLTOALL, UNEVEN, UNEVEN)
