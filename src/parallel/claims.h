/* What the files that keep adjoints from racing share. They work on the reverse sweep before the
 * tape is laid out, where every address is a value of the forward sweep. */
#ifndef ADCC_PARALLEL_CLAIMS_H
#define ADCC_PARALLEL_CLAIMS_H

#include "ir/build.h"
#include "runtime/claims.h"

/* The addresses [low, high), and how many bytes were added there. All are i64, or all NULL. */
struct extent {
    struct value *low, *high, *work;
};

/* The accesses of one loop that go through one pointer. */
struct stream {
    const struct value *base;
    LLVMTypeRef element; /* NULL if the adjoints cannot be moved to a private copy */
    unsigned use;
};

/* One range that an operation of the reverse sweep reads or writes. */
struct reference {
    struct value **address, *bytes;
    unsigned stream;
    struct reference *next; /* of the same operation */
};

/* That of one access. In vector mode its address may be a vector, with a block for each lane. */
struct extent extent_at(struct builder *b, struct value *address, struct value *bytes);

/* Makes the forward sweep compute the extent of each stream over one run of the loop's twin.
 * `references` maps operations to their first. */
void extents_measure(struct program *p, const struct op *loop, const struct map *references,
                     struct extent extents[MOST_STREAMS]);

/* Wraps a counted loop of the reverse sweep, and its twin, each in a loop over a few strips of its
 * iterations. No strip but the last has fewer than `least`. */
void strips_cut(struct program *p, struct op *loop, unsigned least);

#endif
