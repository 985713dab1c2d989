/* A costly value of an inner loop that is the same in each iteration of an outer one is computed
 * once, into a table on the tape. Both sweeps then load it from there, and one after another. */
#include "loops/nest.h"

#include <stdlib.h>

/* Costs are in loads. */
enum { COST_SCATTERED = 6, COST_DIVISION = 6, COST_CALL = 30, LEAST_COST = 6 };
enum { DEEPEST_NEST = 16, LONGEST_CHAIN = 400, WIDEST_STEP = 64, MOST_DIMENSIONS = 2 };

struct tabulator {
    struct nest *n;
    struct loop_writes writes;
    struct map used, factors; /* the second are those that the reverse sweep uses */
    /* Of the value at hand. */
    struct op *outer;
    struct map seen;
    op_list loads;
    bool computes;                   /* it costs more than caching would */
    unsigned length, cost, counters; /* the last has a bit for each depth of loop */
};

static bool is_scattered(struct nest *n, const struct op *load)
{
    const struct op *loop = nest_loop_around(load);
    const struct poly *address = poly_of(&n->g, load->in.at[0]);
    struct value *atom = poly_atom_inside(address, loop->arm[0], loop_index(loop));
    int64_t step;
    if (atom && poly_unwrapped(&n->g, atom))
        address = poly_substitute(&n->g, address, atom, poly_unwrapped(&n->g, atom));
    return !address || poly_atom_inside(address, loop->arm[0], loop_index(loop)) ||
           !poly_is_number(poly_slope(&n->g, address, loop_index(loop)), &step) ||
           (llabs(step) > WIDEST_STEP && !nest_is_unrolled(n, load, step));
}

static unsigned cost_of(struct nest *n, const struct op *op)
{
    if (op->code == LLVMLoad)
        return llvm_is_float(op->out.at[0]->type) && is_scattered(n, op) ? COST_SCATTERED : 0;
    if (op->code == LLVMFDiv || ir_calls(op, "llvm.sqrt."))
        return COST_DIVISION;
    return ir_calls_library(op) ? COST_CALL : op->code == OP_SHUFFLE;
}

/* Whether the value follows from what is known before `outer` and from counters inside it. Only
 * what lies in `inner` adds to the cost. */
static bool follow(struct tabulator *t, struct value *value, const struct region *inner)
{
    struct op *op = value->def;
    if (!value->region || !ir_inside(value, t->outer->arm[0]) ||
        !map_add(&t->n->arena, &t->seen, value))
        return true;
    if (!op) {
        t->counters |= 1U << value->region->loop_depth;
        return !value->position && value->region != t->outer->arm[0];
    }
    bool loads = op->code == LLVMLoad && op->access.object && !ir_has_effect(op);
    if (op->linear || !(loads || ir_is_pure(op)) || op->code == LLVMFreeze || op->out.count != 1 ||
        ++t->length > LONGEST_CHAIN || --t->n->budget < 0)
        return false;
    if (loads)
        PUSH(&t->n->arena, t->loads, op);
    EACH(i, op->in)
        if (!follow(t, op->in.at[i], inner))
            return false;
    t->computes |= op->code != LLVMLoad && cost_of(t->n, op) >= COST_DIVISION;
    t->cost += inner && ir_within(op->region, inner) ? cost_of(t->n, op) : 0;
    return true;
}

static bool is_dimension(const struct tabulator *t, const struct region *region)
{
    return ir_is_loop_body(region) && t->counters >> region->loop_depth & 1;
}

/* The conditions and counts on the way to the value must be the same all through `outer`. */
static bool has_fixed_shape(struct tabulator *t, const struct region *region)
{
    unsigned counters = t->counters;
    for (; region != t->outer->arm[0]; region = ir_parent(region)) {
        t->counters = counters;
        if (ir_is_loop_body(region) && !is_dimension(t, region))
            continue;
        t->counters = 0;
        t->seen = (struct map){0};
        if ((ir_is_loop_body(region) && !region->owner->counted) ||
            !follow(t, region->owner->in.at[0], NULL) || t->counters)
            return false;
    }
    t->counters = counters;
    return true;
}

/* Whether the address moves by a fixed distance with each of the table's counters. */
static bool walks_array(struct tabulator *t, const struct op *access)
{
    struct algebra *g = &t->n->g;
    const struct poly *address = poly_of(g, ir_address(access));
    int64_t step;
    for (const struct op *loop = nest_loop_around(access); loop != t->outer;
         loop = nest_loop_around(loop)) {
        const struct poly *slope = poly_slope(g, address, loop_index(loop));
        if (is_dimension(t, loop->arm[0]) && (!slope || (poly_is_number(slope, &step) && !step) ||
                                              poly_atom_inside(slope, t->outer->arm[0], NULL)))
            return false;
    }
    return true;
}

/* A table may be no longer than an array that the program has, or than the tape that it replaces.
 * One that is made again and again stays on the tape each time. */
static bool is_bounded(struct tabulator *t, const struct op *op)
{
    int dimensions = __builtin_popcount(t->counters);
    bool once = !t->outer->region->loop_depth && !t->n->function->id;
    if (dimensions > (once ? MOST_DIMENSIONS : 1))
        return false;
    if (op->code != LLVMLoad && t->computes && map_get(&t->factors, op->out.at[0]) &&
        nest_loop_around(op)->arm[0]->undone_by)
        return true;
    if (dimensions > 1)
        return op->code == LLVMLoad && walks_array(t, op);
    EACH_OP(access, op->region)
        if (--t->n->budget >= 0 && ir_address(access) && walks_array(t, access))
            return true;
    return false;
}

static bool suits(struct tabulator *t, struct op *op, struct op *outer)
{
    const struct region *inner = nest_loop_around(op)->arm[0];
    t->outer = outer;
    t->seen = (struct map){0};
    t->computes = false;
    t->loads.count = t->length = t->cost = t->counters = 0;
    if (!follow(t, op->out.at[0], inner) || t->cost < LEAST_COST || !is_dimension(t, inner))
        return false;
    return is_bounded(t, op) && has_fixed_shape(t, op->region) && !nest_may_leave(t->n, outer) &&
           !loop_may_clobber(t->n, &t->writes, outer, t->loads);
}

static struct value *again(struct tabulator *t, struct copier *c, struct builder *b,
                           struct value *value)
{
    if (!value->region || !ir_inside(value, t->outer->arm[0]) || map_get(&c->copies, value))
        return copied(c, value);
    EACH(i, value->def->in)
        again(t, c, b, value->def->in.at[i]);
    return copy_op(c, b, value->def)->out.at[0];
}

struct path {
    struct region *regions[2 * DEEPEST_NEST]; /* from the outside in */
    unsigned count;
};

/* The offset of the element for the counters as they are, or as the copier has them. */
static struct value *offset_in_table(struct tabulator *t, const struct path *path,
                                     const struct copier *c, struct builder *b, uint64_t bytes)
{
    struct value *index = build_size(b, 0);
    for (unsigned i = 0; i < path->count; i++)
        if (is_dimension(t, path->regions[i]))
            index = build_binary(
                b, LLVMAdd,
                build_binary(b, LLVMMul, index, copied(c, path->regions[i]->owner->in.at[0])),
                copied(c, path->regions[i]->params.at[0]));
    return build_binary(b, LLVMMul, index, build_size(b, bytes));
}

static struct value *fill_table(struct tabulator *t, const struct path *path, struct value *value)
{
    struct program *p = t->n->p;
    struct builder b = build_before(p, t->outer);
    struct copier c = {.p = p};
    uint64_t bytes = LLVMABISizeOfType(p->layout, value->type);
    struct value *size = build_size(&b, bytes);
    for (unsigned i = 0; i < path->count; i++) {
        const struct region *region = path->regions[i];
        const struct op *owner = region->owner;
        if (owner->code == OP_IF) {
            struct op *branch = build_if(&b, again(t, &c, &b, owner->in.at[0]));
            b = build_at_end(&b, branch->arm[region == owner->arm[1]]);
        } else if (is_dimension(t, region)) {
            size = build_binary(&b, LLVMMul, size, again(t, &c, &b, owner->in.at[0]));
        }
    }
    struct value *table = build_reserve(&b, size, 64);
    for (unsigned i = 0; i < path->count; i++)
        if (is_dimension(t, path->regions[i])) {
            b = build_at_end(&b,
                             build_loop(&b, copied(&c, path->regions[i]->owner->in.at[0]))->arm[0]);
            map_put(p->arena, &c.copies, path->regions[i]->params.at[0], b.region->params.at[0]);
        }
    struct value *element = again(t, &c, &b, value);
    build_store(&b, element, build_offset(&b, table, offset_in_table(t, path, &c, &b, bytes)), 1)
        ->access.plane = PLANE_TAPE;
    return export_or_zero(&b, table, table->region, t->outer->region);
}

/* Puts the loop in a region of its own, which gives back what it takes from the tape. */
static void release_after(struct program *p, struct op *loop)
{
    struct builder b = build_before(p, loop);
    struct op *always = build_if(&b, build_int(&b, p->i1, 1));
    value_list results = move_into(p, loop, always->arm[0]);
    EACH(i, results)
        merge_as(p, always, results.at[i], loop->out.at[i], build_poison(&b, results.at[i]->type));
    always->arm[0]->releases = true;
}

static void tabulate(struct tabulator *t, struct op *op)
{
    struct program *p = t->n->p;
    struct value *value = op->out.at[0];
    struct path path = {.count = op->region->depth - t->outer->arm[0]->depth};
    struct region *region = op->region;
    for (unsigned i = path.count; i-- > 0; region = ir_parent(region))
        path.regions[i] = region;
    if (t->n->a->request->mode == MODE_TANGENT && !t->outer->region->releases)
        release_after(p, t->outer);
    struct value *table = fill_table(t, &path, value);
    struct builder b = build_before(p, op);
    struct value *offset = offset_in_table(t, &path, &(struct copier){.p = p}, &b,
                                           LLVMABISizeOfType(p->layout, value->type));
    struct value *element = build_load(&b, value->type, build_offset(&b, table, offset), 1);
    element->def->access.plane = PLANE_TAPE;
    element->def->reloadable = element->def->from_copy = true;
    /* The other sweep may be another function, so the value stays, with a new definition. */
    element->def->out.at[0] = value;
    value->def = element->def;
    ir_remove(op);
    nest_remark(t->n, nest_loop_around(op)->arm[0],
                "what is the same each time round is kept in a table");
}

/* The outermost loop that will do. */
static struct op *choose_outer(struct tabulator *t, struct op *op)
{
    struct op *best = NULL;
    if (op->region->loop_depth < 2 || op->region->depth >= DEEPEST_NEST || op->linear ||
        op->arm[0] || op->out.count != 1 || !llvm_is_float(op->out.at[0]->type))
        return NULL;
    for (struct op *loop = nest_loop_around(nest_loop_around(op)); loop;
         loop = nest_loop_around(loop))
        if (suits(t, op, loop))
            best = loop;
    return best && suits(t, op, best) ? best : NULL;
}

static void use_all(struct tabulator *t, const value_list *values)
{
    EACH(i, *values)
        if (llvm_is_float(values->at[i]->type))
            map_add(&t->n->arena, &t->used, values->at[i]);
}

/* Backwards, so that of a chain of costly values only the last gets a table. */
static void visit(struct tabulator *t, struct region *region, bool reverse)
{
    reverse |= region->twin != NULL;
    use_all(t, &region->yields);
    EACH_OP_BACKWARDS(op, region) {
        for (unsigned i = 2; i-- > 0;)
            if (op->arm[i])
                visit(t, op->arm[i], reverse);
        if (!reverse && (ir_is_pure(op) || op->code == LLVMLoad)) {
            if (op->out.count == 1 && llvm_is_float(op->out.at[0]->type) &&
                !map_get(&t->used, op->out.at[0]))
                continue;
            if (t->n->budget >= 0 && choose_outer(t, op)) {
                tabulate(t, op);
                continue;
            }
        }
        use_all(t, &op->in);
        if (op->code == OP_SCALE && reverse)
            map_add(&t->n->arena, &t->factors, op->in.at[1]);
    }
}

void tabulate_invariants(struct nest *n)
{
    struct tabulator t = {.n = n};
    if (n->function->reverse)
        visit(&t, n->function->reverse->body, true);
    visit(&t, n->function->body, false);
}
