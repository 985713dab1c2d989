/* MPI, for whichever library the program links with. Handles are passed as whole registers, which
 * suits MPICH's integers and Open MPI's pointers alike. */
#ifndef ADCC_RUNTIME_MPI_H
#define ADCC_RUNTIME_MPI_H

#include "runtime.h"

typedef uintptr_t handle;

struct abi {
    handle world, byte, integer, single, twice, sum, min, max;
    const void *in_place, *no_status;
    int any_source, nobody, tag_limit_key;
    unsigned handle_bytes, status_bytes, source_field;
};

enum { ANY_TAG = -1, STATUS_WORDS = 3 };

/* A buffer's derivatives. */
struct shadow {
    char *start;    /* NULL if it has none */
    uint64_t width; /* of the floats whose derivatives matter; 0 if none do */
};

/* One call on the tape. */
struct call {
    struct tape *tape;
    const struct abi *abi;
    bool tangents; /* forward mode */
    struct shadow sent, received;
    handle communicator;
    uint64_t width; /* of the floats that it moves; 0 if it moves none */

    struct message *outgoing, *completed;
    struct collective *collective;
};

int MPI_Comm_rank(handle communicator, int *rank), MPI_Comm_size(handle communicator, int *size);

/* The floats in one element of the datatype, whose width becomes the call's; else 0. */
uint64_t adcc_mpi_floats(struct call *call, handle type, struct shadow shadow);
handle adcc_mpi_float_type(const struct call *call);
void *adcc_mpi_allocate(uint64_t bytes);

/* These move `floats` derivatives between a shadow, from its float `first` on, and a message. A
 * tangent is copied. An adjoint is taken from what was received, and given to what was sent. */
void adcc_mpi_read(const struct call *call, void *to, uint64_t first, uint64_t floats);
void adcc_mpi_write(const struct call *call, const void *from, uint64_t first, uint64_t floats);

/* Tells the tape of its latest call. */
void adcc_mpi_enter(const struct call *call);
void adcc_mpi_undo_collective(const struct call *call);

#endif
