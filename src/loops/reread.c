/* What a loop needs if it is to run a second time, in the reverse sweep. */
#include "loops/nest.h"

#include "analysis/calls.h"

bool stays_readable(struct nest *n, const struct op *loop, touch_list reads, const struct map *own)
{
    EACH(i, reads)
        if (reads.at[i].access.plane != PLANE_PRIMAL && reads.at[i].access.object->globals.count)
            return false;
    touch_list later = {0};
    for (const struct op *op = loop; op; op = op->region->fused ? NULL : op->region->owner)
        for (const struct op *next = op->next; next && !next->sunk; next = next->next)
            nest_touches(n, next, &later);
    EACH(i, later) {
        const struct touch *write = &later.at[i];
        const struct object *object = write->access.object;
        if (write->effects == EFFECT_READ || write->op->undoes ||
            (write->effects & EFFECT_UNKNOWN ? !write->op->verbatim
                                             : write->access.plane != PLANE_PRIMAL) ||
            (object && map_get(own, object)) ||
            (call_is(write->op, MODEL_FREE) && nest_owns(object) &&
             write->op->region->function->active))
            continue;
        n->budget -= reads.count;
        EACH(j, reads)
            if (touch_may_clobber(write, &reads.at[j]))
                return false;
    }
    return n->budget >= 0;
}

void keep_readable(touch_list reads)
{
    EACH(i, reads)
        reads.at[i].access.object->kept |= nest_owns(reads.at[i].access.object);
}
