/* A move stands for a byte of the caller's whose derivative is no longer in its home. A request
 * that differentiates homes.c knows these functions only by their models. */
#ifndef ADCC_RUNTIME_HOMES_H
#define ADCC_RUNTIME_HOMES_H

#include "origins.h"
#include "runtime.h"

enum place { AT_HOME, AT_ORIGIN, ON_THE_WAY };

static inline unsigned tag_of(uint64_t origin)
{
    return (unsigned)(origin >> ORIGIN_TAG_SHIFT);
}

/* 0 comes before the first and after the last. */
uint64_t adcc_table_move_after(struct tape *tape, uint64_t move);
uint64_t adcc_table_move_origin(uint64_t move);
/* A byte that has no derivative has a zero at its origin. */
char *adcc_table_move_place(uint64_t move, uint64_t place);
/* Adds a seed of unknown type to its origin, which has no derivative if `nested`. */
void adcc_table_move_untyped(uint64_t move, uint64_t nested);

#endif
