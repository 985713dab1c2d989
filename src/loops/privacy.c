/* A read is covered if a fill comes before it on every path, and either fills the whole block or a
 * range that holds all that the read may touch. A fill is a store, a memset or a copy, or a loop
 * whose iterations fill adjoining ranges. */
#include "loops/nest.h"

#include "analysis/calls.h"
#include "analysis/moves.h"

enum { MOST_CONDITIONS = 4, MOST_ACCESSES = 200 };

struct range {
    const struct poly *start, *bytes;
};

struct fill {
    const struct op *op;
    struct range range;
    struct value *base;
    /* It happens only in these arms, or in others with the same conditions. */
    const struct region *arms[MOST_CONDITIONS];
    unsigned arm_count;
};

typedef VEC(struct fill) fill_list;

static struct range range_of(struct nest *n, const struct op *op, bool source)
{
    if (!ir_address(op))
        return (struct range){poly_of(&n->g, op->in.at[source]), poly_of(&n->g, op->in.at[2])};
    LLVMTypeRef type = (op->code == LLVMLoad ? op->out : op->in).at[0]->type;
    return (struct range){poly_of(&n->g, ir_address(op)), poly_number(&n->g, ir_bytes(n->p, type))};
}

static bool climb_loop(struct nest *n, struct fill *fill, const struct op *loop)
{
    struct algebra *g = &n->g;
    struct value *counter = loop->arm[0]->params.at[0];
    struct range *range = &fill->range;
    const struct poly *slope = poly_slope(g, range->start, counter),
                      *count = poly_of(g, loop->in.at[0]);
    int64_t gap;
    if (!loop->counted || poly_atom_inside(range->start, loop->arm[0], counter) ||
        poly_atom_inside(range->bytes, loop->arm[0], NULL))
        return false;
    for (unsigned i = 0; i < fill->arm_count; i++)
        if (ir_inside(fill->arms[i]->owner->in.at[0], loop->arm[0]))
            return false;
    bool upwards = poly_differ_by(g, slope, range->bytes, &gap) && !gap;
    if (!upwards && !(poly_is_number(poly_add(g, slope, 1, range->bytes), &gap) && !gap))
        return false;
    range->start =
        poly_substitute(g, range->start, counter,
                        upwards ? poly_number(g, 0) : poly_add(g, count, 1, poly_number(g, -1)));
    range->bytes = poly_multiply(g, range->bytes, count);
    return range->start && range->bytes;
}

/* Whether the arm is skipped only if the range is empty, its size being a multiple of a number
 * that the condition has found not to be positive. */
static bool guards_count(struct nest *n, const struct region *arm, struct range range)
{
    const struct op *test = ir_defined_by(arm->owner->in.at[0], LLVMICmp);
    int64_t bound;
    if (!test || !ir_integer(test->in.at[1], &bound))
        return false;
    bool taken = arm == arm->owner->arm[0];
    bool positive = taken
                        ? !bound && (test->predicate == LLVMIntSGT || test->predicate == LLVMIntNE)
                        : (test->predicate == LLVMIntEQ && !bound) ||
                              (test->predicate == LLVMIntSLT && bound == 1);
    const struct poly *tested = poly_of(&n->g, test->in.at[0]);
    if (!positive || !tested->count || !range.bytes->count)
        return false;
    if (tested->count == 1 && tested->terms[0].atoms[0] && !tested->terms[0].atoms[1]) {
        int64_t rest;
        return poly_is_number(poly_substitute(&n->g, range.bytes, tested->terms[0].atoms[0],
                                              poly_number(&n->g, 0)),
                              &rest) &&
               !rest;
    }
    for (int64_t size = 1, rest; size <= 64; size *= 2)
        if (poly_is_number(poly_add(&n->g, range.bytes, -size, tested), &rest) && !rest)
            return true;
    return false;
}

static struct value *written_by(const struct op *op)
{
    return op->in.at[op->code == LLVMStore];
}

static void add_fills(struct nest *n, const struct op *op, fill_list *fills)
{
    struct fill fill = {.op = op, .range = range_of(n, op, false), .base = ir_base(written_by(op))};
    for (;;) {
        PUSH(&n->arena, *fills, fill);
        const struct region *region = fill.op->region;
        if (!(fill.op = region->owner))
            return;
        if (ir_is_loop_body(region) ? !climb_loop(n, &fill, fill.op)
                                    : fill.arm_count == MOST_CONDITIONS)
            return;
        if (!ir_is_loop_body(region) && !guards_count(n, region, fill.range))
            fill.arms[fill.arm_count++] = region;
    }
}

static bool lies_under_like(const struct region *region, const struct region *arm)
{
    bool side = arm == arm->owner->arm[1];
    for (; region->owner; region = ir_parent(region))
        if (region->owner->code == OP_IF && region->owner->in.at[0] == arm->owner->in.at[0] &&
            region == region->owner->arm[side])
            return true;
    return false;
}

/* Whether x is never negative, as far as the bounds of the loops inside `scope` tell. */
static bool is_never_negative(struct nest *n, const struct poly *x, const struct region *scope)
{
    struct algebra *g = &n->g;
    int64_t number;
    while (x && !poly_is_number(x, &number)) {
        struct value *atom = poly_atom_inside(x, scope, NULL);
        if (!atom || atom->def || atom->position || !ir_is_loop_body(atom->region) ||
            !atom->region->owner->counted || !poly_is_number(poly_slope(g, x, atom), &number))
            return false;
        const struct poly *last =
            poly_add(g, poly_of(g, atom->region->owner->in.at[0]), 1, poly_number(g, -1));
        x = poly_substitute(g, x, atom, number > 0 ? poly_number(g, 0) : last);
    }
    return x && number >= 0;
}

static bool covers(struct nest *n, const struct fill *fill, const struct op *read,
                   const struct poly *size)
{
    struct algebra *g = &n->g;
    if (!ir_within(read->region, fill->op->region) ||
        nest_span(n, fill->op).last >= nest_span(n, read).first)
        return false;
    for (unsigned i = 0; i < fill->arm_count; i++)
        if (!lies_under_like(read->region, fill->arms[i]))
            return false;
    int64_t gap;
    if (poly_differ_by(g, fill->range.start, poly_of(g, fill->base), &gap) && !gap &&
        poly_differ_by(g, fill->range.bytes, size, &gap) && gap >= 0)
        return true;
    struct range range = range_of(n, read, true);
    const struct poly *below = poly_add(g, range.start, -1, fill->range.start);
    const struct poly *above =
        poly_add(g, poly_add(g, fill->range.bytes, -1, below), -1, range.bytes);
    return is_never_negative(n, below, fill->op->region) &&
           is_never_negative(n, above, fill->op->region);
}

/* -1 before the loop, 0 in it, 1 after it. */
static int side_of(const struct nest *n, const struct op *op, const struct op *loop)
{
    unsigned time = nest_span(n, op).first;
    return time <= nest_span(n, loop).first ? -1 : time > nest_span(n, loop).last;
}

static bool in_reverse_sweep(const struct op *op)
{
    for (const struct region *region = op->region; region; region = ir_parent(region))
        if (region->twin)
            return true;
    return op->undoes;
}

static bool is_covered(struct nest *n, const struct op *read, fill_list fills,
                       const struct poly *size, const struct op *loop)
{
    int side = side_of(n, read, loop);
    if (side < 0 && !loop->region->loop_depth)
        return true;
    EACH(i, fills)
        if (side_of(n, fills.at[i].op, loop) == side && fills.at[i].op != loop &&
            covers(n, &fills.at[i], read, size))
            return true;
    return false;
}

bool is_private(struct nest *n, const struct object *object, const struct op *loop)
{
    const op_list *accesses = map_get(&n->accesses, object);
    if (!object->allocation || object->dynamic)
        return false;
    if (object->allocation->region->function != n->function ||
        ir_within(object->allocation->region, loop->arm[0]))
        return true;
    if (!accesses || accesses->count > MOST_ACCESSES)
        return false;
    fill_list fills = {0};
    op_list reads = {0};
    bool in_loop = false; /* a loop that copies only the shadow tells nothing of the primal */
    EACH(i, *accesses) {
        struct op *op = accesses->at[i];
        bool copy = is_memory_copy(op);
        if (op->arguments.count || op->code == LLVMAtomicRMW || op->code == LLVMAtomicCmpXchg)
            return false;
        if (op->access.plane != PLANE_PRIMAL || in_reverse_sweep(op) || op->logs)
            continue;
        in_loop |= !side_of(n, op, loop);
        if (op->code == LLVMLoad || (copy && op->source_access.object == object))
            PUSH(&n->arena, reads, op);
        if (op->access.object == object && (op->code == LLVMStore || copy || is_memory_set(op)))
            add_fills(n, op, &fills);
    }
    const struct poly *size = allocation_bytes(n, object->allocation);
    n->budget -= (int64_t)reads.count * fills.count;
    EACH(i, reads)
        if (!is_covered(n, reads.at[i], fills, size, loop))
            return false;
    return in_loop;
}
