/* Differential use, and the choice between caching and recomputing. */
#ifndef ADCC_REVERSE_PLAN_H
#define ADCC_REVERSE_PLAN_H

#include "ir/ir.h"

#include <stdio.h>

enum fate { FATE_UNUSED, FATE_NEEDED, FATE_CACHED, FATE_RECOMPUTED };

struct plan {
    struct program *p;
    unsigned char *fates; /* by id, for the values that existed when the plan was made */
    unsigned count;
    value_list considered;
    bool nested; /* the tape will be analysed as memory, by an outer request */
};

/* Sets each region's `undone_by`. */
void plan_link_twins(struct program *p);
/* Marks as FATE_NEEDED the values that the reverse sweep uses out of their scope. */
struct plan plan_find_needed(struct program *p);
/* Makes each of them cached or recomputed, with what that needs in turn. Unless `optimize`, it
 * recomputes only loop counters. */
void plan_decide(struct plan *plan, bool optimize);
enum fate plan_fate(const struct plan *plan, const struct value *value);
/* Whether code in the region can use the value as it is. */
bool plan_in_scope(const struct value *value, const struct region *use);
bool plan_is_counter(const struct value *value);

#endif
