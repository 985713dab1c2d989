/* Carries out the plan: gives cached values their storage, and makes the reverse sweep load or
 * recompute whatever it uses out of scope. Afterwards every function is in plain SSA form.
 *
 * The tape is a tree of records. A call's record is its frame. A counted loop reserves the records
 * of all its iterations at once; any other links each to the one before. The arms of an `if` share
 * the record around them unless they are large. A record's address is a slot in its parent, and
 * what is in scope of the reverse sweep needs no storage at all. */
#ifndef ADCC_REVERSE_TAPE_H
#define ADCC_REVERSE_TAPE_H

#include "reverse/plan.h"

/* How the reverse sweep gets a value, if not by repeating its operation. */
struct home {
    struct value *address; /* it is loaded from here, */
    struct value *alias;   /* or is this other value, */
    struct value *last;    /* or is a linked record, of which this is the loop's last */
};

struct layout {
    const struct plan *plan;
    struct map homes;  /* value -> struct home */
    struct map linked; /* a loop's body -> its record */
};

struct layout tape_lay_out(const struct plan *plan);
void tape_restore(struct layout *layout);

#endif
