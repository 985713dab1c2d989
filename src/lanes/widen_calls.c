/* Pure calls in lanes. */
#include "lanes/widener.h"

/* LLVM joins a sine and a cosine into one call only if they are scalars in one block. */
static bool may_be_joined(const struct op *call)
{
    return ir_calls(call, "llvm.sin.") || ir_calls(call, "llvm.cos.");
}

static bool is_elementwise(const struct op *call)
{
    EACH(i, call->in)
        if (call->in.at[i]->type != call->out.at[0]->type)
            return false;
    return LLVMGetIntrinsicID(call->target) && !ir_calls(call, "llvm.x86.") &&
           !ir_calls(call, "llvm.aarch64.") && !ir_calls(call, "llvm.expect.") &&
           !may_be_joined(call);
}

bool lanes_call_in_turn(const struct lanes *l, const struct op *op)
{
    return op->code == LLVMCall && ir_calls_library(op) && lanes_diverge(l, op->region) &&
           !has_vector_math(l, op) && !may_be_joined(op) && !l->n->a->request->nested;
}

static struct op *call_for_lane(struct widener *w, const struct op *op, struct value *lane)
{
    struct value **in = NEW_ARRAY(w->b.p->arena, struct value *, op->in.count);
    EACH(i, op->in)
        in[i] = lanes_vary(w->l, op->in.at[i])
                    ? build_value(&w->b, LLVMExtractElement, op->in.at[i]->type,
                                  VALUES(wide(w, op->in.at[i]), lane))
                    : copied(&w->first, op->in.at[i]);
    struct op *copy = build_clone(&w->b, op);
    copy->in.at = in;
    return copy;
}

/* A loop over the bits of the mask, which has at least one. */
void widen_in_turn(struct widener *w, const struct op *op)
{
    struct builder *b = &w->b, outside = *b;
    struct value *bits =
        build_cast(b, LLVMBitCast, w->mask, LLVMIntTypeInContext(b->p->context, w->l->width));
    bits = build_resize(b, bits, b->p->i64, false);
    struct op *loop = build_loop(b, NULL);
    struct region *body = loop->arm[0];
    struct value *left = build_carry(b, loop, bits, false);
    *b = build_at_end(b, body);
    struct value *lane = build_intrinsic(b, "llvm.cttz", VALUES(left, build_int(b, b->p->i1, 1)));
    const struct op *call = call_for_lane(w, op, lane);
    body->yields.at[1] =
        build_binary(b, LLVMAnd, left, build_binary(b, LLVMSub, left, build_size(b, 1)));
    body->yields.at[0] = build_compare(b, LLVMIntNE, body->yields.at[1], build_size(b, 0));
    EACH(i, op->out) {
        LLVMTypeRef type = wide_type(w, op->out.at[i]->type);
        struct value *results = build_carry(b, loop, build_zero(b, type), false);
        LAST(body->yields) =
            build_value(b, LLVMInsertElement, type, VALUES(results, call->out.at[i], lane));
        map_put(b->p->arena, &w->wide, op->out.at[i], LAST(loop->out));
    }
    *b = outside;
}

struct value *widen_call(struct widener *w, const struct op *op)
{
    struct value **in = NEW_ARRAY(w->b.p->arena, struct value *, MAX(op->in.count, w->l->width));
    if (has_vector_math(w->l, op))
        return widen_vector_math(w, op);
    if (is_elementwise(op)) {
        EACH(i, op->in)
            in[i] = wide(w, op->in.at[i]);
        size_t length;
        const char *name = LLVMIntrinsicGetName(LLVMGetIntrinsicID(op->target), &length);
        return build_intrinsic(&w->b, name, in, op->in.count);
    }
    for (unsigned lane = 0; lane < w->l->width; lane++)
        in[lane] = call_for_lane(w, op, build_size(&w->b, lane))->out.at[0];
    return join_lanes(w, in, w->l->width);
}
