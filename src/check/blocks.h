/* The variables and allocations of the running program. No two blocks touch, so a pointer just past
 * the end of one still belongs to it. A new block replaces those that it overlaps, which is how
 * the frames of functions that have returned are forgotten. */
#ifndef ADCC_CHECK_BLOCKS_H
#define ADCC_CHECK_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

enum block_kind {
    BLOCK_VARIABLE,
    BLOCK_CONSTANT,
    BLOCK_MARGIN, /* beside an array from the command line; to touch it is a mistake */
};

struct block {
    char *start;
    size_t size;
    enum block_kind kind;
    bool gone;           /* freed since the survey reached it */
    struct chart *chart; /* the survey's; a block that has one is never deallocated */
    char **shadows;      /* for each lane */
};

/* These two take the lock themselves, and ignore a null `start`. `kind` is an enum block_kind. */
void blocks_add(char *start, size_t size, size_t kind);
void blocks_remove(char *start);

/* Against the program's other threads; held across a fork. */
void blocks_lock(void);
void blocks_unlock(void);
/* NULL for memory that the program's IR did not allocate. */
struct block *blocks_find(const char *address);
/* Whether a word is in the range where a position-independent process has its memory. As a double
 * it would be subnormal, and so would the second of two floats. */
bool blocks_is_address(const char *word);

#endif
