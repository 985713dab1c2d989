/* Tangents that only one arm of an `if` uses move into it, so that their adjoints stay under the
 * branch. One backward walk keeps, for each value, the innermost region around all its uses. */
#include "loops/nest.h"

#include "analysis/calls.h"

struct sinking {
    struct nest *n;
    struct region **uses; /* by value */
    unsigned next_write;  /* the time of the nearest linear effect that follows */
};

static void note_uses(struct sinking *s, const value_list *values, struct region *region)
{
    EACH(i, *values) {
        struct region **known = &s->uses[values->at[i]->id], *common = region;
        while (values->at[i]->linear && *known && *known != common)
            if ((*known)->depth > common->depth)
                *known = ir_parent(*known);
            else
                common = ir_parent(common);
        *known = common;
    }
}

static struct region *destination(const struct sinking *s, const struct op *op)
{
    struct region *target = s->uses[op->out.at[0]->id];
    for (struct region *r = target; r && r != op->region; r = ir_parent(r))
        if (ir_is_loop_body(r) ||
            (op->code == LLVMLoad && nest_span(s->n, r->owner).first > s->next_write))
            target = ir_parent(r);
    return target;
}

/* The runtime receives tangents from other ranks, and any call may wait for other threads. */
static bool may_change_tangents(const struct op *op)
{
    return op->code == LLVMCall && !op->pure && (!op->verbatim || op->region->function->threaded);
}

/* With no reverse sweep to wait for, a shadow goes when its block does. */
static bool may_end_shadow(const struct sinking *s, const struct op *op)
{
    return s->n->a->request->mode == MODE_TANGENT &&
           (call_is(op, MODEL_FREE) || ir_marks_stack(op));
}

static void visit(struct sinking *s, struct region *region)
{
    note_uses(s, &region->yields, region);
    EACH_OP_BACKWARDS(op, region) {
        for (unsigned i = 2; i-- > 0;)
            if (op->arm[i])
                visit(s, op->arm[i]);
        bool movable = op->linear && (op->code == LLVMLoad || ir_is_pure(op));
        struct region *target = movable ? destination(s, op) : NULL;
        if ((op->linear && !movable && !op->arm[0]) || may_change_tangents(op) ||
            may_end_shadow(s, op))
            s->next_write = nest_span(s->n, op).first;
        if (target && target != region) {
            ir_remove(op);
            ir_insert(op, target, target->first);
        }
        note_uses(s, &op->in, op->region);
    }
}

void sink_tangents(struct nest *n)
{
    struct sinking s = {n, NEW_ARRAY(&n->arena, struct region *, n->p->value_count), ~0U};
    visit(&s, n->function->body);
}
