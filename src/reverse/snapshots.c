#include "reverse/snapshots.h"

#include "ir/build.h"

bool is_snapshot(const struct op *op)
{
    return op->source_access.object && ir_calls(op, "adcc_snapshot");
}

static void drop(struct op *snapshot)
{
    struct value *copy = snapshot->in.at[0];
    snapshot->source_access.object->kept |= snapshot->after_free;
    ir_replace(copy, snapshot->in.at[1]);
    ir_remove(snapshot);
}

static void move_to_tape(struct program *p, struct op *slot)
{
    enum { MOST_ALIGN = 64 };
    struct builder b = build_before(p, slot);
    ir_replace(slot->out.at[0], build_reserve(&b, slot->in.at[0], MIN(slot->align, MOST_ALIGN)));
}

static void update(value_list *values)
{
    EACH(i, *values)
        values->at[i] = ir_current(values->at[i]);
}

static bool settle(struct program *p, struct op *op)
{
    if (is_snapshot(op) && op->reloadable) {
        drop(op);
        return true;
    }
    const struct object *object = op->access.object;
    if (op->code == LLVMAlloca && op->access.plane == PLANE_PRIMAL && object->lasts &&
        object->transient) {
        move_to_tape(p, op);
        return true;
    }
    return false;
}

void snapshots_settle(struct activities *a)
{
    struct program *p = a->p;
    bool changed = false;
    EACH(i, a->t->objects.memory)
        a->t->objects.memory.at[i]->kept |= a->t->objects.memory.at[i]->lasts;
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            changed |= settle(p, op);
    /* Not ir_simplify(), which would take what only the other sweep uses for dead. */
    for (unsigned i = 0; changed && i < p->functions.count; i++) {
        update(&p->functions.at[i]->body->yields);
        WALK(op, p->functions.at[i]->body) {
            update(&op->in);
            for (unsigned j = 0; j < 2 && op->arm[j]; j++)
                update(&op->arm[j]->yields);
        }
    }
}
