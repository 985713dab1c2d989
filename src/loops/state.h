/* The memory that a loop of time steps writes, and how it is saved and restored. Blocks that the
 * function itself allocates are copied whole. Anything else goes through runtime/journal.c. */
#ifndef ADCC_LOOPS_STATE_H
#define ADCC_LOOPS_STATE_H

#include "loops/nest.h"

struct state_block {
    struct op *allocation;
    struct value *address, *bytes, *snapshot;
};

struct state {
    struct nest *n;
    struct op *loop;
    touch_list reads, writes;
    VEC(struct state_block) blocks;
    struct map objects; /* of those blocks */
    bool journaled;
    struct value *known_bytes; /* what is saved each time, a journal aside */
    struct value *journal, *moment;
};

/* Whether each call or iteration makes its own. */
bool state_is_local(const struct state *s, const struct object *object);
/* NULL if the loop can be run again from a saved state; else why not. */
const char *state_find(struct state *s, touch_list touches);
/* Commits to that, and sets `known_bytes`. */
void state_keep(struct state *s);

/* In the forward sweep: around all the blocks of steps, and at the start of each. The last gives
 * the bytes that it saves. */
void state_open(struct state *s, struct builder *b);
void state_close(struct state *s, struct builder *b);
struct value *state_save(struct state *s, struct builder *b);
/* Has a copy of the loop tell the journal what it writes. */
void state_watch(struct state *s, struct op *copy);
/* In the reverse sweep: at the start of a block, and around all of them. */
void state_restore(struct state *s, struct builder *b);
void state_preserve_around(struct state *s, struct op *reverse);

#endif
