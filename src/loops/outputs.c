/* A function that stores its result through a pointer may, for all that is known, overwrite one of
 * its inputs. Moving both ends of that store out of the way of the loops lets them reload their
 * inputs, and add to their adjoints at any time. */
#include "loops/nest.h"

#include "analysis/calls.h"

enum { MOST_MOVED = 64 };

static bool is_reverse(const struct op *op)
{
    return op->linear || op->undoes || (op->arm[0] && op->arm[0]->twin) ||
           (op->callee && op->callee->forward);
}

/* NULL unless it is an argument, plus constants. */
static struct value *argument_address(struct builder *b, struct value *address)
{
    struct op *gep = address->def;
    if (!gep)
        return address;
    for (unsigned i = 1; i < gep->in.count; i++)
        if (!gep->in.at[i]->constant)
            return NULL;
    struct value *base = gep->code == LLVMGetElementPtr ? argument_address(b, gep->in.at[0]) : NULL;
    struct op *copy = base ? build_clone(b, gep) : NULL;
    if (copy)
        copy->in.at[0] = base;
    return copy ? copy->out.at[0] : NULL;
}

/* The forward sweep leaves seeds alone, so those that the reverse sweep starts by taking can be
 * taken at the very start. */
void take_seeds_early(struct nest *n)
{
    struct region *body = n->p->functions.at[0]->body;
    struct builder b = build_at_start(n->p, body);
    unsigned moved = 0;
    b.before = build_op(&b, OP_IF, NULL, 0);
    EACH_OP(op, body) {
        if (op == b.before || (!is_reverse(op) && (op->verbatim || op->code != LLVMCall)) ||
            ir_is_pure(op))
            continue;
        bool takes = op->code == LLVMLoad || (op->code == LLVMStore && op->in.at[0]->constant);
        struct value *address =
            takes && op->access.object && op->access.object->reach & REACH_SEEDED
                ? argument_address(&b, ir_address(op))
                : NULL;
        if (!address || ++moved > MOST_MOVED)
            break;
        LAST(op->in) = address;
        ir_remove(op);
        ir_insert(op, body, b.before);
    }
    ir_remove(b.before);
}

static bool only_frees(const struct op *op)
{
    for (unsigned i = 0; op->code == OP_IF && i < 2; i++)
        EACH_OP(inner, op->arm[i])
            if (!only_frees(inner))
                return false;
    return op->code == OP_IF || ir_is_pure(op) ||
           (call_is(op, MODEL_FREE) && op->access.object && nest_owns(op->access.object));
}

/* The reverse sweep reads the primal as it was, so the last stores may as well come after it. */
void sink_last_stores(struct nest *n)
{
    struct region *body = n->p->functions.at[0]->body;
    struct op *sunk = NULL;
    unsigned moved = 0;
    EACH_OP_BACKWARDS(op, body) {
        if (is_reverse(op) || only_frees(op))
            continue;
        if (op->code != LLVMStore || !op->verbatim || nest_is_ordered(op) ||
            !op->access.object->reach || op->access.object->transient ||
            op->access.object->globals.count || ++moved > MOST_MOVED)
            return;
        ir_remove(op);
        ir_insert(op, body, sunk);
        op->sunk = true;
        sunk = op;
    }
}
