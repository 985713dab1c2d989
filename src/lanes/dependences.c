/* Iterations are independent if no byte that one of them writes is touched by another.
 * Accumulations commute, so they conflict only with other kinds of access. What constants do not
 * settle is left to tests at run time, on the ranges that the loop and one iteration of it cover.
 */
#include "lanes/lanes.h"

#include "analysis/moves.h"

#include <stdlib.h>

enum { MOST_TOUCHES = 400, MOST_TESTS = 24 };

static const char depends[] = "an iteration may touch memory that another writes";

static bool conflict(const struct lanes *l, const struct touch *x, const struct touch *y)
{
    unsigned both = x->effects | y->effects;
    /* A slot of the tape is written once. */
    if ((both == EFFECT_WRITE && x->access.plane == PLANE_TAPE) || x->op->from_copy ||
        y->op->from_copy)
        return false;
    /* Each copy of a fused body takes a tape of its own. */
    if (l->jams && l->body->fused && x->access.plane == PLANE_TAPE)
        return false;
    /* What holds a shadow pointer is no adjoint. */
    if ((x->loads_pointer && y->effects == EFFECT_ADD) ||
        (y->loads_pointer && x->effects == EFFECT_ADD))
        return false;
    return both != EFFECT_READ && both != EFFECT_ADD && touches_may_overlap(x, y);
}

static bool is_invariant(const struct lanes *l, const struct poly *x)
{
    return x && !poly_atom_inside(x, l->body, NULL);
}

/* The inner loop that the atom counts, if its length is always the same. */
static struct op *counted_by(const struct lanes *l, const struct value *atom)
{
    struct op *loop = atom->region->owner;
    return loop && loop->code == OP_LOOP && loop->counted && atom == loop_index(loop) &&
                   is_invariant(l, poly_of(&l->n->g, loop->in.at[0]))
               ? loop
               : NULL;
}

/* The address in terms of counters and invariants, or NULL. Narrow arithmetic that may wrap is
 * taken not to, and that is tested too. */
static const struct poly *affine(struct lanes *l, const struct poly *address)
{
    struct algebra *g = &l->n->g;
    for (const struct poly *rest = address; rest;) {
        struct value *atom = poly_atom_inside(rest, l->body, NULL);
        if (!atom)
            return address;
        if (!is_invariant(l, poly_slope(g, rest, atom)))
            return NULL;
        const struct poly *by = poly_number(g, 0);
        if (atom != l->index && !counted_by(l, atom)) {
            by = poly_unwrapped(g, atom);
            if (!by || !(by = affine(l, by)))
                return NULL;
            PUSH(g->arena, l->narrow, by);
            address = poly_substitute(g, address, atom, by);
        }
        rest = poly_substitute(g, rest, atom, poly_number(g, 0));
    }
    return NULL;
}

static struct cluster *find_cluster(struct lanes *l, const struct touch *touch)
{
    struct algebra *g = &l->n->g;
    const struct op *op = touch->op;
    bool ranged = op->code == OP_ZERO || op->code == OP_COPY || op->code == OP_DRAIN ||
                  is_memory_copy(op) || is_memory_set(op);
    if (ir_address(op) ? llvm_lanes(ir_address(op)->type) > 1 : !ranged)
        return NULL;
    const struct poly *address =
        affine(l, poly_of(g, ranged ? op->in.at[touch->is_source] : ir_address(op)));
    const struct poly *length = ranged ? poly_of(g, op->in.at[op->code == OP_ZERO ? 1 : 2]) : NULL;
    if (!address || (ranged && !is_invariant(l, length)))
        return NULL;
    struct cluster *cluster = NULL;
    int64_t gap = 0;
    for (unsigned i = 0; i < l->clusters.count && !cluster && !ranged; i++)
        if (!l->clusters.at[i]->length &&
            poly_differ_by(g, address, l->clusters.at[i]->address, &gap))
            cluster = l->clusters.at[i];
    if (!cluster) {
        cluster = NEW(g->arena, struct cluster);
        *cluster = (struct cluster){.touch = *touch,
                                    .address = address,
                                    .length = length,
                                    .slope = poly_slope(g, address, l->index)};
        cluster->flat = !ranged && !poly_atom_inside(address, l->body, l->index);
        PUSH(g->arena, l->clusters, cluster);
        gap = 0;
    }
    cluster->touch.effects |= touch->effects;
    cluster->touch.loads_pointer &= touch->loads_pointer;
    cluster->low = MIN(cluster->low, gap);
    cluster->high = MAX(cluster->high, gap + (ranged ? 0 : ir_bytes(g->p, accessed_type(op))));
    PUSH(g->arena, cluster->members, (struct op *)op);
    map_put(g->arena, &l->cluster_of, op, cluster);
    int64_t *kept = NEW(g->arena, int64_t);
    *kept = gap;
    map_put(g->arena, &l->gaps, op, kept);
    return cluster;
}

static bool steps_clear(const struct cluster *cluster, const struct poly *slope)
{
    int64_t step;
    return poly_is_number(slope, &step) && llabs(step) >= cluster->high - cluster->low;
}

/* All iterations update the same elements, one in each iteration of the same inner loop. If that
 * loop's body is repeated for each lane in turn, every element sees the lanes in their order. Lanes
 * count upwards, so this is no order for a loop of the reverse sweep. */
static bool is_updated_in_turn(const struct lanes *l, const struct cluster *cluster)
{
    const struct region *inner = cluster->touch.op->region;
    if (!l->jams || l->body->twin || cluster->length || !ir_is_loop_body(inner) ||
        inner->loop_depth != l->body->loop_depth + 1)
        return false;
    EACH(i, cluster->members)
        if (cluster->members.at[i]->region != inner)
            return false;
    EACH_OP(op, inner)
        if (op->arm[0])
            return false;
    return steps_clear(cluster, poly_slope(&l->n->g, cluster->address, loop_index(inner->owner)));
}

/* Its value in the first iteration of the loop and of all that it holds. */
static const struct poly *at_start(const struct lanes *l, const struct poly *x)
{
    for (struct value *atom; x && (atom = poly_atom_inside(x, l->body, NULL));)
        x = poly_substitute(&l->n->g, x, atom, poly_number(&l->n->g, 0));
    return x;
}

static bool start_together(struct lanes *l, const struct cluster *x, const struct cluster *y)
{
    int64_t bytes;
    return poly_is_number(at_start(l, poly_add(&l->n->g, x->address, -1, y->address)), &bytes);
}

/* False if the two are known to meet. */
static bool separate(struct lanes *l, struct cluster *x, struct cluster *y)
{
    int64_t step;
    if (x == y && poly_is_number(x->slope, &step) && !step)
        return is_updated_in_turn(l, x);
    int64_t other;
    const struct object *object = x->touch.access.object;
    if (object && object == y->touch.access.object && object->allocation &&
        poly_is_number(x->slope, &step) && poly_is_number(y->slope, &other) && !step && !other &&
        start_together(l, x, y))
        return false;
    if (x == y && x->flat && poly_is_number(x->slope, &step))
        return steps_clear(x, x->slope);
    PUSH(&l->n->arena, l->tests, x);
    PUSH(&l->n->arena, l->tests, y);
    return l->tests.count <= 2 * MOST_TESTS;
}

const char *lanes_find_dependences(struct lanes *l)
{
    touch_list all = {0};
    nest_touches(l->n, l->loop, &all);
    if (all.count > MOST_TOUCHES)
        return "it is too long";
    EACH(i, all)
        if (all.at[i].effects & EFFECT_UNKNOWN || !ir_within(all.at[i].op->region, l->body))
            return "it has calls or other effects";
    EACH(i, all)
        if (!lanes_private(l, all.at[i].op) && !find_cluster(l, &all.at[i]))
            EACH(j, all)
                if (conflict(l, &all.at[i], &all.at[j]))
                    return depends;
    EACH(i, l->clusters)
        for (unsigned j = 0; j <= i; j++)
            if (conflict(l, &l->clusters.at[i]->touch, &l->clusters.at[j]->touch) &&
                !separate(l, l->clusters.at[i], l->clusters.at[j]))
                return depends;
    return NULL;
}

struct extent {
    struct value *low, *high;
};

static struct value *is_negative(struct lanes *l, struct builder *b, const struct poly *x)
{
    int64_t known;
    return poly_is_number(x, &known)
               ? build_int(b, b->p->i1, known < 0)
               : build_compare(b, LLVMIntSLT, poly_build(&l->n->g, b, x), build_size(b, 0));
}

/* The least and the greatest value, in the whole loop or in its first iteration. */
static struct extent extent_of(struct lanes *l, struct builder *b, const struct poly *x, bool whole)
{
    struct algebra *g = &l->n->g;
    struct value *atom = poly_atom_inside(x, l->body, NULL);
    if (!atom) {
        struct value *only = poly_build(g, b, x);
        return (struct extent){only, only};
    }
    struct extent rest = extent_of(l, b, poly_substitute(g, x, atom, poly_number(g, 0)), whole);
    if (atom == l->index && !whole)
        return rest;
    const struct poly *slope = poly_slope(g, x, atom);
    struct value *count = atom == l->index
                              ? l->loop->in.at[0]
                              : poly_build(g, b, poly_of(g, counted_by(l, atom)->in.at[0]));
    struct value *reach = build_binary(
        b, LLVMMul, build_binary(b, LLVMSub, count, build_size(b, 1)), poly_build(g, b, slope));
    struct value *falls = is_negative(l, b, slope), *zero = build_size(b, 0);
    return (struct extent){
        build_binary(b, LLVMAdd, rest.low, build_select(b, falls, reach, zero)),
        build_binary(b, LLVMAdd, rest.high, build_select(b, falls, zero, reach))};
}

/* Counted from where `origin` starts, so that a test does not change from row to row. */
static struct extent bytes_of(struct lanes *l, struct builder *b, const struct cluster *cluster,
                              const struct cluster *origin, bool whole)
{
    const struct poly *start = at_start(l, origin->address);
    const struct poly *relative = poly_add(&l->n->g, cluster->address, -1, start);
    struct extent starts = extent_of(l, b, relative ? relative : cluster->address, whole);
    if (!relative) {
        struct value *base = poly_build(&l->n->g, b, start);
        starts = (struct extent){build_binary(b, LLVMSub, starts.low, base),
                                 build_binary(b, LLVMSub, starts.high, base)};
    }
    struct value *length = cluster->length ? poly_build(&l->n->g, b, cluster->length)
                                           : build_int(b, b->p->i64, cluster->high);
    return (struct extent){
        build_binary(b, LLVMAdd, starts.low, build_int(b, b->p->i64, cluster->low)),
        build_binary(b, LLVMAdd, starts.high, length)};
}

/* Both move by the same step, which takes them clear of where either was. */
static struct value *move_together(struct lanes *l, struct builder *b, const struct cluster *x,
                                   const struct cluster *y)
{
    struct extent first = bytes_of(l, b, x, x, false), second = bytes_of(l, b, y, x, false);
    struct value *low = build_intrinsic(b, "llvm.smin", VALUES(first.low, second.low));
    struct value *high = build_intrinsic(b, "llvm.smax", VALUES(first.high, second.high));
    struct value *step = poly_build(&l->n->g, b, x->slope);
    step = build_select(b, is_negative(l, b, x->slope),
                        build_binary(b, LLVMSub, build_size(b, 0), step), step);
    return build_compare(b, LLVMIntULE, build_binary(b, LLVMSub, high, low), step);
}

static struct value *are_apart(struct lanes *l, struct builder *b, const struct cluster *x,
                               const struct cluster *y)
{
    int64_t gap;
    if (x == y)
        return move_together(l, b, x, y);
    struct extent first = bytes_of(l, b, x, x, true), second = bytes_of(l, b, y, x, true);
    struct value *apart =
        build_binary(b, LLVMOr, build_compare(b, LLVMIntSLE, first.high, second.low),
                     build_compare(b, LLVMIntSLE, second.high, first.low));
    /* Vector loops put off accesses, so there two clusters may not meet even in one iteration. */
    bool together = l->jams && poly_differ_by(&l->n->g, x->slope, y->slope, &gap) && !gap;
    return together ? build_binary(b, LLVMOr, apart, move_together(l, b, x, y)) : apart;
}

static struct value *both(struct builder *b, struct value *x, struct value *y)
{
    return x->constant ? y : build_binary(b, LLVMAnd, x, y);
}

struct value *lanes_test(struct lanes *l, struct builder *b)
{
    struct value *all = build_int(b, b->p->i1, 1);
    for (unsigned i = 0; i < l->tests.count; i += 2)
        all = both(b, all, are_apart(l, b, l->tests.at[i], l->tests.at[i + 1]));
    EACH(i, l->narrow) {
        struct extent range = extent_of(l, b, l->narrow.at[i], true);
        all = both(b, all,
                   build_compare(b, LLVMIntULE, build_binary(b, LLVMOr, range.low, range.high),
                                 build_size(b, INT32_MAX)));
    }
    return all;
}
