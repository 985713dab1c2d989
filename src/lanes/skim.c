/* A search for an extreme seldom changes what it carries. Lanes try a block of iterations, each on
 * the state as it is, and only if one of them would change it does the block run in order. */
#include "lanes/widener.h"

enum { REGISTERS = 4, LEAST_BLOCKS = 8 };

static bool is_extreme(const struct op *op)
{
    static const char *const names[] = {"llvm.maxnum.",  "llvm.minnum.", "llvm.maximum.",
                                        "llvm.minimum.", "llvm.smax.",   "llvm.smin."};
    for (size_t i = 0; i < COUNT(names); i++)
        if (ir_calls(op, names[i]))
            return true;
    return false;
}

static bool is_often_kept(const struct value *param, const struct value *next)
{
    const struct op *op = next->def;
    if (!op || (op->code != LLVMSelect && !is_extreme(op)))
        return false;
    return LAST(op->in) == param || op->in.at[op->in.count - 2] == param;
}

/* Only a comparison with the state makes a change the rarer, the more iterations have passed. */
static bool compares_state(const struct lanes *l, const struct op *op)
{
    for (unsigned i = 0; (op->code == LLVMFCmp || is_extreme(op)) && i < op->in.count; i++)
        if (!op->in.at[i]->def && op->in.at[i]->region == l->body)
            return true;
    return false;
}

static bool is_search(const struct lanes *l)
{
    bool compares = false;
    for (unsigned i = 1; i < l->loop->in.count; i++)
        if (llvm_lanes(l->body->params.at[i]->type) > 1 ||
            !is_often_kept(l->body->params.at[i], l->body->yields.at[i]))
            return false;
    EACH_OP(op, l->body) {
        if (op->code != LLVMLoad && (!ir_is_pure(op) || ir_may_trap(op) || ir_calls_library(op)))
            return false;
        compares |= compares_state(l, op);
    }
    return compares;
}

static struct value *as_bits(struct builder *b, struct value *x)
{
    if (!llvm_is_float(x->type))
        return x;
    unsigned bits = 8 * ir_bytes(b->p, llvm_scalar_type(x->type));
    return build_reinterpret(b, x,
                             llvm_shaped_like(x->type, LLVMIntTypeInContext(b->p->context, bits)));
}

static struct value *would_change(struct widener *w)
{
    struct builder *b = &w->b;
    const struct region *body = w->l->body;
    struct value *changes = build_zero(b, wide_type(w, b->p->i1));
    for (unsigned i = 1; i < body->params.count; i++) {
        struct value *now = as_bits(b, wide(w, body->params.at[i]));
        struct value *next = as_bits(b, wide(w, body->yields.at[i]));
        changes = build_binary(b, LLVMOr, changes, build_compare(b, LLVMIntNE, now, next));
    }
    return any_lane(w, changes);
}

static struct op *build_skimming(struct lanes *l, struct builder *outside, struct stretch stretch)
{
    struct widener widener = {.l = l, .b = *outside, .first = {.p = outside->p}}, *w = &widener;
    w->loop = build_loop(&w->b, stretch.blocks);
    struct region *block = w->loop->arm[0];
    for (unsigned i = 1; i < l->loop->in.count; i++)
        map_put(w->b.p->arena, &w->first.copies, l->body->params.at[i],
                build_carry(&w->b, w->loop, l->loop->in.at[i], l->body->params.at[i]->linear));
    widen_body(w, stretch);
    struct op *branch = build_if(&w->b, would_change(w));
    struct builder arm = build_at_end(&w->b, branch->arm[0]);
    struct op *in_order = copy_op(&(struct copier){.p = arm.p}, &arm, l->loop);
    in_order->in.at[0] = build_size(&arm, l->width);
    in_order->remainder = REMAINDER_SHORT;
    shift_counter(arm.p, in_order, copied(&w->first, l->index));
    for (unsigned i = 1; i < l->loop->in.count; i++) {
        in_order->in.at[i] = block->params.at[i];
        block->yields.at[i] = build_merge(&arm, branch, in_order->out.at[i], block->params.at[i]);
        l->loop->in.at[i] = w->loop->out.at[i];
    }
    return w->loop;
}

bool lanes_skim(struct lanes *l)
{
    if (l->body->twin || !is_search(l) || lanes_find_dependences(l))
        return false;
    l->skims = true;
    lanes_find_varying(l);
    /* A lane may see an outdated state, which must not lead it to a wrong address. */
    EACH_OP(op, l->body)
        if (!lanes_can_widen(l, op) ||
            (op->code == LLVMLoad && lanes_vary(l, ir_address(op)) && !map_get(&l->cluster_of, op)))
            return false;
    unsigned width = REGISTERS * llvm_vector_bytes(l->n->function->source) / sizeof(double);
    if (!lanes_add_tier(l, (struct tier){width, width, LEAST_BLOCKS * width}))
        return false;
    lanes_split(l, build_skimming);
    return true;
}
