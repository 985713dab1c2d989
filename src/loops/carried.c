/* Values that are carried round a loop for no better reason than saving a load. In the reverse
 * sweep each would chain the iterations together, and have to be cached. */
#include "loops/nest.h"

#include "ir/simplify.h"

enum { LOOK_BACK = 256 };

static bool may_write(struct nest *n, const struct op *op, const struct op *load)
{
    struct touch read = {.op = load, .access = load->access, .effects = EFFECT_READ};
    touch_list touches = {0};
    nest_touches(n, op, &touches);
    EACH(i, touches)
        if (touches.at[i].effects != EFFECT_READ && touches_may_overlap(&read, &touches.at[i]))
            return true;
    return n->budget < 0;
}

/* Whether what the load read is still there when the loop ends. */
static bool lasts_through(struct nest *n, const struct op *load, const struct op *loop)
{
    const struct op *op = loop;
    for (unsigned i = 0; op != load; i++) {
        if (i == LOOK_BACK || may_write(n, op, load))
            return false;
        while (!op->previous && op->region->owner) {
            op = op->region->owner;
            if (op->code == OP_LOOP && may_write(n, op, load))
                return false;
        }
        if (!(op = op->previous))
            return false;
    }
    return true;
}

/* LLVM turns a[i - 1] into the previous iteration's a[i]. This turns it back. */
static bool reload(struct nest *n, struct op *loop, unsigned position)
{
    struct algebra *g = &n->g;
    struct region *body = loop->arm[0];
    struct value *counter = body->params.at[0], *param = body->params.at[position];
    struct op *next = ir_defined_by(ir_current(body->yields.at[position]), LLVMLoad);
    const struct op *first = ir_defined_by(loop->in.at[position], LLVMLoad);
    if (param->replacement || !next || !first || next->region != body || !next->access.object ||
        ir_has_effect(next))
        return false;
    const struct poly *address = poly_of(g, next->in.at[0]);
    int64_t step, gap;
    if (!poly_is_number(poly_slope(g, address, counter), &step) ||
        poly_atom_inside(address, body, counter) ||
        !poly_differ_by(g, poly_substitute(g, address, counter, poly_number(g, -1)),
                        poly_of(g, first->in.at[0]), &gap) ||
        gap || !lasts_through(n, first, loop))
        return false;
    struct builder b = build_at_start(n->p, body);
    struct value *distance = build_binary(&b, LLVMMul, counter, build_int(&b, n->p->i64, step));
    struct value *earlier = build_offset(&b, first->in.at[0], distance);
    struct op *load = build_clone(&b, first);
    load->in.at[0] = earlier;
    load->align = MIN(first->align, next->align);
    load->verbatim &= load->align == first->align;
    load->access = next->access;
    load->access.offset -= step;
    ir_replace(param, load->out.at[0]);
    return true;
}

/* A running maximum's tangent is that of one element, so the loop carries its address instead. */
static void carry_address(struct nest *n, struct op *loop, unsigned position)
{
    struct region *body = loop->arm[0];
    struct value *param = body->params.at[position], *result = loop->out.at[position];
    const struct op *select = ir_defined_by(body->yields.at[position], LLVMSelect);
    unsigned kept = select && select->in.at[1] == param ? 1 : 2;
    const struct op *load = select && select->in.at[kept] == param
                                ? ir_defined_by(select->in.at[3 - kept], LLVMLoad)
                                : NULL;
    if (!param->linear || !load || load->region != body || !load->access.object ||
        llvm_lanes(select->in.at[0]->type) > 1 ||
        (loop->region->loop_depth && load->access.object->allocation) || may_write(n, loop, load))
        return;
    struct builder b = build_at_end(&(struct builder){.p = n->p}, body),
                   after = build_after(n->p, loop);
    struct value *null = build_zero(&b, load->in.at[0]->type),
                 *where = build_carry(&b, loop, null, false);
    LAST(body->yields) = build_select(&b, select->in.at[0], kept == 1 ? where : load->in.at[0],
                                      kept == 1 ? load->in.at[0] : where);
    struct op *branch = build_if(&after, build_compare(&after, LLVMIntNE, LAST(loop->out), null));
    b = build_at_end(&after, branch->arm[0]);
    struct op *late = build_clone(&b, load);
    late->in.at[0] = LAST(loop->out);
    ir_replace(result, build_merge(&after, branch, late->out.at[0], loop->in.at[position]));
    nest_remark(n, body, "only the place of its extreme is kept");
}

/* An unrolled loop hands its sum on by several routes, on all but one of which it is undefined.
 * Their adjoints never add up again to one constant, so each iteration sums its own terms first. */
static void detach_sum(struct nest *n, struct op *loop, unsigned position)
{
    struct region *body = loop->arm[0];
    struct value *terms = body->yields.at[position];
    struct map sum = {0};
    bool routed = false;
    if (!body->params.at[position]->linear || !is_sum(n, loop, position, &sum))
        return;
    WALK(op, body)
        for (unsigned i = 0; op->code == OP_IF && i < op->out.count; i++)
            routed |= map_get(&sum, op->out.at[i]) && (ir_is_undefined(op->arm[0]->yields.at[i]) ||
                                                       ir_is_undefined(op->arm[1]->yields.at[i]));
    if (!routed)
        return;
    struct builder b = build_at_end(&(struct builder){.p = n->p}, body);
    struct value *total = build_carry(&b, loop, loop->in.at[position], true);
    LAST(body->yields) = build_binary(&b, LLVMFAdd, total, terms);
    ir_replace(loop->out.at[position], LAST(loop->out));
    ir_replace(body->params.at[position], build_zero(&b, total->type));
}

/* Whether reload() lacks only a load to start from, which a first iteration would supply. */
static bool wants_peeling(struct nest *n, const struct op *loop)
{
    enum { LONGEST_PEELED = 120 };
    const struct region *body = loop->arm[0];
    unsigned length = 0;
    EACH_OP(op, body)
        if (op->arm[0] || op->code == OP_ABANDON || ++length > LONGEST_PEELED)
            return false;
    for (unsigned i = 1; loop->counted && i < loop->in.count; i++) {
        const struct op *next = ir_defined_by(body->yields.at[i], LLVMLoad);
        const struct poly *address = next ? poly_of(&n->g, next->in.at[0]) : NULL;
        if (address && next->linear && next->region == body && next->access.object &&
            !ir_is_undefined(loop->in.at[i]) &&
            !poly_atom_inside(address, body, body->params.at[0]) && !may_write(n, loop, next))
            return true;
    }
    return false;
}

static void peel(struct nest *n, struct op *loop)
{
    const struct region *body = loop->arm[0];
    struct builder b = build_before(n->p, loop);
    struct copier first = {.p = n->p};
    struct value *count = loop->in.at[0], *one = build_size(&b, 1);
    EACH(i, body->params)
        map_put(n->p->arena, &first.copies, body->params.at[i],
                i ? loop->in.at[i] : build_size(&b, 0));
    EACH_OP(op, body)
        copy_op(&first, &b, op);
    for (unsigned i = 1; i < loop->in.count; i++)
        loop->in.at[i] = copied(&first, body->yields.at[i]);
    loop->in.at[0] = build_binary(&b, LLVMSub, count, one);
    shift_counter(n->p, loop, one);
    guard_loop(n->p, loop, count);
}

static void reload_all(struct nest *n, op_list *unsettled)
{
    WALK(op, n->function->body)
        for (bool changed = op->code == OP_LOOP; changed && n->budget >= 0;) {
            changed = false;
            for (unsigned i = 1; i < op->in.count; i++)
                changed |= reload(n, op, i);
        }
    ir_simplify(n->p, n->function);
    nest_survey(n, n->function);
    WALK(op, n->function->body)
        if (unsettled && op->code == OP_LOOP && wants_peeling(n, op))
            PUSH(&n->arena, *unsettled, op);
}

static unsigned variable_terms(const struct poly *x)
{
    unsigned count = 0;
    for (unsigned i = 0; i < x->count; i++)
        count += x->terms[i].atoms[0] != NULL;
    return count;
}

/* The length of a row often does not depend on where the row starts. */
static void cancel_terms(struct nest *n, struct op *op)
{
    bool compares =
        op->code == LLVMICmp && (op->predicate == LLVMIntEQ || op->predicate == LLVMIntNE);
    if ((op->code != LLVMSub && !compares) || !op->region->loop_depth ||
        (op->in.at[0]->type != n->p->i64 && op->in.at[0]->type != n->p->ptr))
        return;
    const struct poly *x = poly_of(&n->g, op->in.at[0]), *y = poly_of(&n->g, op->in.at[1]);
    const struct poly *gap = poly_add(&n->g, x, -1, y);
    if (!gap || variable_terms(gap) + 2 > variable_terms(x) + variable_terms(y))
        return;
    struct builder b = build_before(n->p, op);
    struct value *distance = poly_build(&n->g, &b, gap);
    ir_replace(op->out.at[0],
               compares ? build_compare(&b, op->predicate, distance, build_size(&b, 0)) : distance);
}

void simplify_carried(struct nest *n)
{
    enum { MOST_PEELS = 2 };
    op_list unsettled = {0};
    for (unsigned round = 0; !round || unsettled.count; round++) {
        while (unsettled.count)
            peel(n, POP(unsettled));
        nest_survey(n, n->function);
        reload_all(n, round < MOST_PEELS ? &unsettled : NULL);
    }
    WALK(op, n->function->body)
        cancel_terms(n, op);
    WALK(op, n->function->body)
        for (unsigned i = op->code == OP_LOOP ? op->in.count : 0; i-- > 1;) {
            carry_address(n, op, i);
            if (n->a->request->mode == MODE_GRADIENT)
                detach_sum(n, op, i);
        }
}
