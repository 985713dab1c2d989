#include "analysis/nesting.h"

struct object *nesting_shared(struct activities *a, const struct op *op)
{
    return op->verbatim && ir_calls(op, "adcc_table_share")
               ? types_pointee(a->t, op->in.at[SHARE_SHADOW]).object
               : NULL;
}

void nesting_connect(struct activities *a, struct op *op)
{
    struct object *object = nesting_shared(a, op);
    int64_t kinds = KIND_REAL;
    if (!object)
        return;
    ir_integer(op->in.at[SHARE_KINDS], &kinds);
    activity_add_untouched(a, object);
    EACH(i, object->cells) {
        struct cell *cell = object->cells.at[i];
        activity_edge(a, cell, &a->foreign, KIND_LINEAR, (unsigned)kinds);
        if (!cell_kinds(cell))
            activity_edge(a, &a->foreign, cell, KIND_LINEAR, KIND_OPAQUE);
    }
}

unsigned nesting_kinds(const struct activities *a)
{
    unsigned kinds = 0;
    EACH(i, a->t->objects.memory) {
        const struct object *object = a->t->objects.memory.at[i];
        if (object->merged.object || !object->dynamic || !(object->reach & REACH_SEEDED))
            continue;
        kinds |= KIND_OPAQUE;
        EACH(j, object->cells) {
            struct cell *cell = object->cells.at[j];
            kinds |= cell_active(cell) & (cell_kinds(cell) & KIND_REAL ? KIND_REAL : KIND_ALL);
        }
    }
    return kinds;
}
