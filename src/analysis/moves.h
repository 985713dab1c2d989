/* What an operation does with the bytes of its operands. Compilers move floats and pointers about
 * in integers and vectors, so casts, shifts, masks and shuffles are all read as moves of bytes. */
#ifndef ADCC_ANALYSIS_MOVES_H
#define ADCC_ANALYSIS_MOVES_H

#include "ir/ir.h"

enum role {
    ROLE_MOVE,    /* each byte of the result is a byte of an operand, or a constant */
    ROLE_BITS,    /* and, or, xor, add or sub: its operands may be integers, floats or addresses */
    ROLE_ADDRESS, /* the result points into the same block as in[0] */
    ROLE_OTHER,
};

enum role role_of(const struct program *p, const struct op *op);

struct byte_source {
    int operand; /* negative if the byte comes from none */
    unsigned byte;
};

struct byte_source move_source(const struct program *p, const struct op *op, unsigned byte);

/* A byte of an integer constant, in memory order; negative if that is not known. */
int constant_byte(const struct value *value, unsigned byte);
/* A pure operation from integers to an integer, comparisons and selects aside. */
bool is_integer_arithmetic(const struct op *op);

/* An atomic swap or compare-and-swap. */
bool is_exchange(const struct op *op);

/* Calls of memcpy and memmove, whose operands are (to, from, bytes), and of memset. */
bool is_memory_copy(const struct op *op);
bool is_memory_set(const struct op *op);

#endif
