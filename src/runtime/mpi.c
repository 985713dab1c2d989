/* What messages and collectives share: the two ABIs, datatypes, and access to shadows. */
#include "mpi.h"

#include <stdlib.h>
#include <string.h>

int MPI_Type_get_name(handle type, char *name, int *length), MPI_Type_size(handle type, int *bytes);

extern char ompi_mpi_comm_world, ompi_mpi_byte, ompi_mpi_int, ompi_mpi_float, ompi_mpi_double,
    ompi_mpi_op_sum, ompi_mpi_op_min, ompi_mpi_op_max;

/* NOLINTBEGIN(performance-no-int-to-ptr): the libraries' own constants */
static const struct abi adcc_mpi_mpich_abi = {
    .world = 0x44000000,
    .byte = 0x4c00010d,
    .integer = 0x4c000405,
    .single = 0x4c00040a,
    .twice = 0x4c00080b,
    .sum = 0x58000003,
    .min = 0x58000002,
    .max = 0x58000001,
    .in_place = (void *)-1,
    .no_status = (void *)1,
    .any_source = -2,
    .nobody = -1,
    .tag_limit_key = 0x64400001,
    .handle_bytes = sizeof(int),
    .status_bytes = 5 * sizeof(int),
    .source_field = 2,
};

static const struct abi adcc_mpi_open_abi = {
    .world = (handle)&ompi_mpi_comm_world,
    .byte = (handle)&ompi_mpi_byte,
    .integer = (handle)&ompi_mpi_int,
    .single = (handle)&ompi_mpi_float,
    .twice = (handle)&ompi_mpi_double,
    .sum = (handle)&ompi_mpi_op_sum,
    .min = (handle)&ompi_mpi_op_min,
    .max = (handle)&ompi_mpi_op_max,
    .in_place = (void *)1,
    .any_source = -1,
    .nobody = -2,
    .handle_bytes = sizeof(void *),
    .status_bytes = 4 * sizeof(int) + sizeof(size_t),
};
/* NOLINTEND(performance-no-int-to-ptr) */

INLINE const struct abi *adcc_mpi_mpich(void)
{
    return &adcc_mpi_mpich_abi;
}

INLINE const struct abi *adcc_mpi_open(void)
{
    return &adcc_mpi_open_abi;
}

OUTLINE struct call *adcc_mpi_begin(struct tape *tape, const struct abi *abi, uint64_t tangents,
                                    char *sent, uint64_t sent_width, char *received,
                                    uint64_t received_width)
{
    struct call *call = adcc_tape_reserve(tape, sizeof *call, 8);
    *call = (struct call){
        tape, abi, tangents, {sent, sent_width}, .received = {received, received_width}};
    adcc_mpi_enter(call);
    return call;
}

OUTLINE void *adcc_mpi_allocate(uint64_t bytes)
{
    void *block = malloc(bytes + 1);
    if (!block)
        adcc_stop("out of memory for a message");
    return block;
}

static uint64_t width_of(const struct abi *abi, handle type)
{
    static const char *const names[][4] = {
        {"MPI_C_FLOAT_COMPLEX", "MPI_C_COMPLEX", "MPI_CXX_FLOAT_COMPLEX", "MPI_COMPLEX"},
        {"MPI_C_DOUBLE_COMPLEX", "MPI_CXX_DOUBLE_COMPLEX", "MPI_DOUBLE_COMPLEX",
         "MPI_DOUBLE_PRECISION"},
    };
    char name[256] = "";
    if (type == abi->single || type == abi->twice)
        return type == abi->single ? sizeof(float) : sizeof(double);
    if (type != abi->integer)
        MPI_Type_get_name(type, name, &(int){0});
    for (unsigned i = 0; i < 8; i++)
        if (!strcmp(name, names[i / 4][i % 4]))
            return i < 4 ? sizeof(float) : sizeof(double);
    return 0;
}

OUTLINE uint64_t adcc_mpi_floats(struct call *call, handle type, struct shadow shadow)
{
    uint64_t width = width_of(call->abi, type);
    if (shadow.start && shadow.width != width)
        adcc_stop("MPI moves active data with a derived datatype, or one that is not that of its "
                  "floats");
    if (!width)
        return 0;
    int bytes;
    MPI_Type_size(type, &bytes);
    call->width = width;
    return (uint64_t)bytes / width;
}

handle adcc_mpi_float_type(const struct call *call)
{
    return call->width == sizeof(float) ? call->abi->single : call->abi->twice;
}

/* A buffer that matters and has no shadow answers with these NaNs, whose bits outlast a sum. They
 * are a fault only if they reach active data. */
#define LOST_float UINT32_C(0x7fcadcc0)
#define LOST_double UINT64_C(0x7ff8adccadccadcc)

static const char lost[] = "MPI receives active data into a buffer that has no shadow";

#define ACCESS(type, bits)                                                                         \
    static void mark_lost_##type(bits *to, uint64_t floats)                                        \
    {                                                                                              \
        for (uint64_t i = 0; i < floats; i++)                                                      \
            to[i] = LOST_##type;                                                                   \
    }                                                                                              \
    static void give_##type(type *to, const type *from, uint64_t floats)                           \
    {                                                                                              \
        bool any_lost = false;                                                                     \
        for (uint64_t i = 0; i < floats; i++) {                                                    \
            any_lost |= ((const bits *)from)[i] == LOST_##type;                                    \
            to[i] += from[i];                                                                      \
        }                                                                                          \
        if (any_lost)                                                                              \
            adcc_stop(lost);                                                                       \
    }                                                                                              \
    static void expect_zeros_##type(const type *from, uint64_t floats)                             \
    {                                                                                              \
        for (uint64_t i = 0; i < floats; i++)                                                      \
            if (from[i] != 0)                                                                      \
                adcc_stop(lost);                                                                   \
    }

ACCESS(float, uint32_t)
ACCESS(double, uint64_t)

#define BY_WIDTH(name, ...)                                                                        \
    (call->width == sizeof(float) ? name##_float(__VA_ARGS__) : name##_double(__VA_ARGS__))

OUTLINE void adcc_mpi_read(const struct call *call, void *to, uint64_t first, uint64_t floats)
{
    struct shadow from = call->tangents ? call->sent : call->received;
    uint64_t bytes = floats * call->width;
    if (from.start)
        memcpy(to, from.start + first * call->width, bytes);
    else if (from.width && !call->tangents)
        BY_WIDTH(mark_lost, to, floats);
    else
        memset(to, 0, bytes);
    if (from.start && !call->tangents)
        memset(from.start + first * call->width, 0, bytes);
}

OUTLINE void adcc_mpi_write(const struct call *call, const void *from, uint64_t first,
                            uint64_t floats)
{
    struct shadow to = call->tangents ? call->received : call->sent;
    if (to.start && call->tangents)
        memcpy(to.start + first * call->width, from, floats * call->width);
    else if (to.start)
        BY_WIDTH(give, (void *)(to.start + first * call->width), from, floats);
    else if (to.width && call->tangents)
        BY_WIDTH(expect_zeros, from, floats);
}
