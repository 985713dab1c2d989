/* A function that stores its result through a pointer may, for all that is known, overwrite one of
 * its inputs. Moving both ends of that store out of the way of the loops lets them reload their
 * inputs, and add to their adjoints at any time. */
#include "loops/nest.h"

#include "analysis/calls.h"
#include "analysis/moves.h"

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

static bool may_leave(const struct op *op)
{
    for (unsigned i = 0; i < 2 && op->arm[i]; i++)
        EACH_OP(inner, op->arm[i])
            if (may_leave(inner))
                return true;
    return op->code == OP_ABANDON || op->callee || call_is(op, MODEL_ALLOCATE);
}

/* A range of the caller's that is filled at one go. */
struct output {
    struct op *write, *whole; /* a memcpy twice over, or a store and its loop */
    const struct poly *bytes;
};

static bool is_callers(const struct object *object)
{
    return object && object->reach && !object->transient && !object->globals.count &&
           !object->dynamic;
}

/* Whether all that the operation does to memory but its own is to fill one range. */
static bool find_output(struct nest *n, const struct op *op, struct output *found)
{
    touch_list touches = {0};
    nest_touches(n, op, &touches);
    EACH(i, touches) {
        const struct touch *touch = &touches.at[i];
        if (touch->effects == EFFECT_READ && touch->access.object &&
            nest_owns(touch->access.object))
            continue;
        if (found->write || touch->effects != EFFECT_WRITE || touch->access.plane != PLANE_PRIMAL ||
            !is_callers(touch->access.object) || touch->op->region->function != n->function)
            return false;
        found->write = found->whole = (struct op *)touch->op;
    }
    struct op *write = found->write;
    if (write && is_memory_copy(write))
        return (found->bytes = poly_of(&n->g, write->in.at[2])) && !write->region->loop_depth;
    if (!write || write->code != LLVMStore || write->region->loop_depth != 1 ||
        !ir_is_loop_body(write->region))
        return false;
    struct op *loop = found->whole = write->region->owner;
    const struct poly *address = poly_of(&n->g, write->in.at[1]),
                      *step = poly_slope(&n->g, address, loop_index(loop));
    int64_t size;
    found->bytes = poly_multiply(&n->g, step, poly_of(&n->g, loop->in.at[0]));
    return loop->counted && found->bytes && poly_is_number(step, &size) &&
           size == ir_bytes(n->p, write->in.at[0]->type) &&
           !poly_atom_inside(address, write->region, loop_index(loop)) &&
           nest_in_scope(n, found->bytes, loop);
}

/* Has the range written on the tape, and copied to its place before `sunk`. */
static struct op *write_behind(struct nest *n, struct output output, struct op *sunk)
{
    struct builder b = build_before(n->p, output.whole);
    struct op *write = output.write;
    struct access place = write->access;
    struct value *bytes = poly_build(&n->g, &b, output.bytes),
                 *buffer = build_reserve(&b, bytes, 32), *start = write->in.at[0];
    if (write == output.whole) {
        struct op *copy = build_segment(&b, OP_COPY, buffer, write->in.at[1], bytes,
                                        (struct segment){0, 1, 1, NULL});
        copy->access.plane = PLANE_TAPE;
        copy->source_access = write->source_access;
    } else {
        struct value *counter = loop_index(output.whole);
        const struct poly *first =
            poly_substitute(&n->g, poly_of(&n->g, write->in.at[1]), counter, poly_number(&n->g, 0));
        start = build_reinterpret(&b, poly_build(&n->g, &b, first), b.p->ptr);
        struct builder inside = build_before(n->p, write);
        struct value *offset = build_binary(&inside, LLVMMul, counter,
                                            build_size(&b, ir_bytes(n->p, write->in.at[0]->type)));
        build_store(&inside, write->in.at[0], build_offset(&inside, buffer, offset), 1)
            ->access.plane = PLANE_TAPE;
    }
    ir_remove(write);
    struct region *body = n->function->body;
    b = (struct builder){n->p, body, sunk, write->source};
    struct op *copy = build_segment(
        &b, OP_COPY, export_or_zero(&b, start, output.whole->region, body),
        export_or_zero(&b, buffer, output.whole->region, body),
        export_or_zero(&b, bytes, output.whole->region, body), (struct segment){0, 1, 1, NULL});
    copy->access = place;
    copy->source_access.plane = PLANE_TAPE;
    return copy;
}

/* The reverse sweep reads the primal as it was, so the last stores may as well come after it. */
void sink_last_stores(struct nest *n)
{
    struct region *body = n->function->body;
    struct op *sunk = NULL;
    unsigned moved = 0;
    EACH_OP_BACKWARDS(op, body) {
        struct output output = {0};
        if (is_reverse(op) || only_frees(op))
            continue;
        if (++moved > MOST_MOVED)
            return;
        if (op->code == LLVMStore && op->verbatim && !nest_is_ordered(op) &&
            is_callers(op->access.object)) {
            ir_remove(op);
            ir_insert(op, body, sunk);
            sunk = op;
        } else if (!may_leave(op) && find_output(n, op, &output)) {
            sunk = write_behind(n, output, sunk);
        } else {
            return;
        }
        sunk->sunk = true;
    }
}
