/* A nest that reads the same elements many times, which are overwritten later, can copy them to the
 * tape once. The nest notes the lowest and the highest address that it does read, and the copy
 * follows it. The rows of a loop that is unrolled are long, so where one copy would have holes they
 * are copied one by one, each the first time that it is read. Whether a copy is made is for the
 * plan to say; see `range` in ir.h. */
#include "loops/nest.h"

#include <stdlib.h>

enum { WIDEST_STEP = 64, WIDEST_STENCIL = 256, DEEPEST_INDEX = 12, ASSUMED_TRIPS = 16 };

/* Loads of an innermost loop whose addresses differ by constants. */
struct group {
    struct op *inner, *outer; /* that loop, and the one that the copy follows */
    struct op *repeater;      /* the outermost loop that comes back to the same rows */
    op_list loads;
    const struct poly *address;
    int64_t step, low, high;
    uint64_t steps; /* roughly how many the copy covers */
};

struct finder {
    struct nest *n;
    struct loop_writes writes;
};

enum motion { STAYS, FOLLOWS_COUNTER, UNKNOWN };

static enum motion motion_of(struct nest *n, const struct value *value, const struct op *loop,
                             unsigned depth)
{
    if (!value->region || !ir_inside(value, loop->arm[0]))
        return STAYS;
    if (!value->def && !value->position)
        return value->region == loop->arm[0] ? FOLLOWS_COUNTER : STAYS;
    if (!value->def || !ir_is_pure(value->def) || !depth || --n->budget < 0)
        return UNKNOWN;
    enum motion most = STAYS;
    EACH(i, value->def->in) {
        enum motion own = motion_of(n, value->def->in.at[i], loop, depth - 1);
        most = MAX(most, own);
    }
    return most;
}

static uint64_t trips_of(const struct op *loop)
{
    int64_t count;
    return loop->counted && ir_integer(loop->in.at[0], &count) ? (uint64_t)MIN(count, 1024)
                                                               : ASSUMED_TRIPS;
}

/* The outermost loop whose iterations come back to the same elements. Rows that do not adjoin
 * leave holes in the copy, which is borne only once in a request. */
static void choose_outer(struct finder *f, struct group *group)
{
    struct algebra *g = &f->n->g;
    struct value *address = group->loads.at[0]->in.at[0];
    const struct poly *row =
        poly_add(g, poly_number(g, 0), group->step, poly_of(g, group->inner->in.at[0]));
    uint64_t steps = group->steps;
    bool dense = true;
    for (struct op *loop = nest_loop_around(group->inner); loop && loop->arm[0]->undone_by;
         loop = nest_loop_around(loop)) {
        enum motion motion = motion_of(f->n, address, loop, DEEPEST_INDEX);
        if (motion == UNKNOWN || motion_of(f->n, ir_base(address), loop, 0) != STAYS ||
            loop_may_clobber(f->n, &f->writes, loop, group->loads))
            return;
        const struct poly *slope = poly_slope(g, group->address, loop_index(loop));
        int64_t shift, gap;
        group->repeater = motion == STAYS ? loop : group->repeater;
        if (motion == STAYS ||
            (poly_is_number(slope, &shift) && shift && llabs(shift) <= WIDEST_STEP)) {
            bool once = !loop->region->loop_depth && !f->n->function->id;
            group->outer = dense || once ? loop : group->outer;
            group->steps = dense || once ? steps : group->steps;
            continue;
        }
        dense &= loop->counted && poly_differ_by(g, slope, row, &gap) && !gap;
        row = dense ? poly_multiply(g, row, poly_of(g, loop->in.at[0])) : NULL;
        steps *= trips_of(loop);
    }
}

/* The greatest that `value`, known before `op`, has been by the end of `outer`; else 0. */
static struct value *greatest(struct program *p, struct value *value, struct op *op,
                              const struct op *outer)
{
    struct builder b = build_before(p, op);
    struct value *zero = build_size(&b, 0);
    for (; op != outer; op = op->region->owner) {
        struct op *owner = op->region->owner;
        b = build_at_end(&b, op->region);
        if (owner->code == OP_IF) {
            bool first = op->region == owner->arm[0];
            value = build_merge(&b, owner, first ? value : zero, first ? zero : value);
            continue;
        }
        struct value *so_far = build_carry(&b, owner, zero, false);
        LAST(op->region->yields) = build_intrinsic(&b, "llvm.umax", VALUES(so_far, value));
        value = LAST(owner->out);
    }
    return value;
}

/* The addresses between which one run of the inner loop reads. */
struct bounds {
    struct value *low, *high;
};

static struct bounds bounds_of(struct nest *n, const struct group *group)
{
    struct algebra *g = &n->g;
    struct builder before = build_before(n->p, group->inner), *b = &before;
    struct value *first = poly_build(
        g, b, poly_substitute(g, group->address, loop_index(group->inner), poly_number(g, 0)));
    struct value *last = build_binary(
        b, LLVMAdd, first,
        build_binary(b, LLVMMul, build_binary(b, LLVMSub, group->inner->in.at[0], build_size(b, 1)),
                     build_int(b, n->p->i64, group->step)));
    struct value *low = build_binary(b, LLVMAdd, group->step > 0 ? first : last,
                                     build_int(b, n->p->i64, group->low));
    return (struct bounds){low, build_binary(b, LLVMAdd, group->step > 0 ? last : first,
                                             build_int(b, n->p->i64, group->high))};
}

static struct value *negative(struct builder *b, struct value *number)
{
    return build_binary(b, LLVMSub, build_size(b, 0), number);
}

/* The address whose negative is `negated`, as an offset from the pointer that the loads use. */
static struct value *start_of(struct builder *b, const struct group *group, struct value *negated)
{
    struct value *base = ir_base(group->loads.at[0]->in.at[0]);
    return build_offset(
        b, base,
        negative(b, build_binary(b, LLVMAdd, negated, build_reinterpret(b, base, b->p->i64))));
}

static void offer(struct nest *n, const struct group *group, struct range_copy range)
{
    struct range_copy *shared = NEW(n->p->arena, struct range_copy);
    *shared = range;
    range.copy->access.plane = PLANE_TAPE;
    range.copy->source_access = group->loads.at[0]->access;
    EACH(i, group->loads)
        group->loads.at[i]->range = shared;
}

static void offer_range(struct nest *n, const struct group *group)
{
    struct bounds bounds = bounds_of(n, group);
    struct builder b = build_before(n->p, group->inner);
    struct value *negated = greatest(n->p, negative(&b, bounds.low), group->inner, group->outer);
    struct value *high = greatest(n->p, bounds.high, group->inner, group->outer);

    b = build_after(n->p, group->outer);
    struct value *bytes = build_binary(&b, LLVMAdd, high, negated);
    struct value *from = start_of(&b, group, negated), *buffer = build_reserve(&b, bytes, 32);
    struct op *copy =
        build_segment(&b, OP_COPY, buffer, from, bytes, (struct segment){0, 1, 1, NULL});
    copy->apart = true;
    offer(n, group,
          (struct range_copy){copy, build_offset(&b, buffer, negated),
                              group->steps * (uint64_t)llabs(group->step), false});
}

static void offer_rows(struct nest *n, const struct group *group)
{
    struct builder b = build_before(n->p, group->repeater);
    struct value *rows = build_reserve(&b, build_size(&b, ir_bytes(n->p, n->p->ptr)), 8);
    build_store(&b, build_zero(&b, n->p->ptr), rows, 8)->access.plane = PLANE_TAPE;
    struct bounds bounds = bounds_of(n, group);

    b = build_after(n->p, group->inner);
    struct value *negated = negative(&b, bounds.low), *from = start_of(&b, group, negated);
    struct value *bytes = build_binary(&b, LLVMAdd, bounds.high, negated);
    struct value *copy =
        build_runtime(&b, "adcc_row_copy", VALUES(build_tape(&b), rows, from, bytes));
    copy->def->access.object = group->loads.at[0]->access.object;
    offer(n, group,
          (struct range_copy){copy->def, build_offset(&b, copy, negated),
                              (uint64_t)llabs(group->step), false});
}

/* Whether rows are read again beyond the reach of one copy, and their copies would last that long.
 */
static bool suits_rows(const struct group *group)
{
    if (llabs(group->step) <= WIDEST_STEP || !group->repeater ||
        group->repeater->region->depth >= group->outer->region->depth)
        return false;
    for (const struct region *r = group->inner->region; r != group->repeater->region;
         r = ir_parent(r))
        if (r->releases)
            return false;
    return true;
}

static bool join(struct nest *n, struct group *group, struct op *load)
{
    int64_t gap;
    if (ir_base(load->in.at[0]) != ir_base(group->loads.at[0]->in.at[0]) ||
        !poly_differ_by(&n->g, poly_of(&n->g, load->in.at[0]), group->address, &gap) ||
        llabs(gap) > MAX(WIDEST_STENCIL, llabs(group->step)))
        return false;
    group->low = MIN(group->low, gap);
    group->high = MAX(group->high, gap + ir_bytes(n->p, load->out.at[0]->type));
    PUSH(&n->arena, group->loads, load);
    return true;
}

static bool start_group(struct nest *n, struct group *group, struct op *load)
{
    struct op *loop = load->region->owner;
    *group = (struct group){.inner = loop, .outer = loop, .steps = trips_of(loop)};
    group->address = poly_of(&n->g, load->in.at[0]);
    group->high = ir_bytes(n->p, load->out.at[0]->type);
    PUSH(&n->arena, group->loads, load);
    return poly_is_number(poly_slope(&n->g, group->address, loop_index(loop)), &group->step) &&
           group->step &&
           (llabs(group->step) <= WIDEST_STEP || nest_is_unrolled(n, load, group->step)) &&
           !poly_atom_inside(group->address, load->region, loop_index(loop)) &&
           motion_of(n, ir_base(load->in.at[0]), loop, 0) == STAYS;
}

static bool is_lost(const struct op *op)
{
    return op->code == LLVMLoad && op->access.plane == PLANE_PRIMAL && !op->reloadable &&
           !op->logs && !op->masked && !ir_has_effect(op) && !llvm_is_pointer(op->out.at[0]->type);
}

static void consider(struct finder *f, const struct op *loop)
{
    enum { MOST_GROUPS = 16 };
    struct group groups[MOST_GROUPS];
    unsigned count = 0;
    EACH_OP(op, loop->arm[0]) {
        unsigned i = 0;
        while (is_lost(op) && i < count && !join(f->n, &groups[i], op))
            i++;
        if (is_lost(op) && i == count && count < MOST_GROUPS)
            count += start_group(f->n, &groups[count], op);
    }
    for (struct group *group = groups; group < groups + count; group++) {
        if (loop_may_clobber(f->n, &f->writes, loop, group->loads))
            continue;
        choose_outer(f, group);
        if (suits_rows(group))
            offer_rows(f->n, group);
        else if (group->outer != loop || group->high - group->low > llabs(group->step))
            offer_range(f->n, group);
    }
}

void offer_ranges(struct nest *n)
{
    struct finder f = {.n = n};
    WALK(op, n->function->body)
        if (op->code == OP_LOOP && op->counted && op->arm[0]->undone_by && n->budget >= 0)
            consider(&f, op);
}
