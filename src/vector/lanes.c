/* Values with lanes, and the operations that compute them. */
#include "vector/widener.h"

LLVMTypeRef vector_type(const struct widener *w, LLVMTypeRef lane)
{
    return LLVMVectorType(llvm_scalar_type(lane), llvm_lanes(lane) * w->width);
}

static bool is_wide(const struct widener *w, const struct value *value)
{
    return vector_varies(w, value) && !vector_is_interleaved(w, value);
}

static LLVMTypeRef lane_type(const struct widener *w, const struct value *value)
{
    return vector_varies(w, value) ? w->facts[value->id].type : value->type;
}

struct value *vector_current(struct widener *w, struct value *value)
{
    struct value *global = value->constant ? map_get(&w->globals, value->constant) : NULL;
    return global ? global : ir_current(value);
}

struct value *vector_spread(struct widener *w, struct value *value)
{
    if (is_wide(w, value))
        return vector_current(w, value);
    LLVMTypeRef type = vector_type(w, value->type);
    if (ir_is_zero(value) || ir_is_undefined(value))
        return build_zero(&w->b, type);
    return build_stretch(&w->b, vector_current(w, value), llvm_lanes(type));
}

static struct value *position(struct widener *w, unsigned element, struct value *lane)
{
    return build_binary(&w->b, LLVMAdd, lane, build_size(&w->b, (uint64_t)element * w->width));
}

static struct value *take_lane(struct widener *w, struct value *value, struct value *lane)
{
    struct value *whole = vector_current(w, value);
    if (!is_wide(w, value))
        return whole;
    LLVMTypeRef type = lane_type(w, value), scalar = llvm_scalar_type(type);
    struct value *part = build_poison(&w->b, type);
    for (unsigned i = 0; i < llvm_lanes(type); i++) {
        struct value *element =
            build_value(&w->b, LLVMExtractElement, scalar, VALUES(whole, position(w, i, lane)));
        part = type == scalar ? element
                              : build_value(&w->b, LLVMInsertElement, type,
                                            VALUES(part, element, build_size(&w->b, i)));
    }
    return part;
}

static struct value *put_lane(struct widener *w, struct value *whole, struct value *part,
                              struct value *lane)
{
    for (unsigned i = 0; i < llvm_lanes(part->type); i++) {
        struct value *element = build_slice(&w->b, part, (int)i, llvm_scalar_type(part->type));
        whole = build_value(&w->b, LLVMInsertElement, whole->type,
                            VALUES(whole, element, position(w, i, lane)));
    }
    return whole;
}

struct op *vector_repeat(struct widener *w, struct op *op)
{
    struct op *loop = build_loop(&w->b, build_size(&w->b, w->width));
    struct value *lane = loop->arm[0]->params.at[0];
    struct value **operands = NEW_ARRAY(w->p->arena, struct value *, op->in.count);
    w->b = build_at_end(&w->b, loop->arm[0]);
    EACH(i, op->in)
        operands[i] = take_lane(w, op->in.at[i], lane);
    struct op *copy = build_clone(&w->b, op);
    copy->in.at = operands;
    EACH(i, op->out) {
        struct value *result = op->out.at[i];
        if (!is_wide(w, result))
            continue;
        copy->out.at[i]->type = lane_type(w, result);
        struct value *whole = build_carry(&w->b, loop, build_zero(&w->b, result->type), false);
        LAST(loop->arm[0]->yields) = put_lane(w, whole, copy->out.at[i], lane);
        ir_replace(result, LAST(loop->out));
    }
    ir_remove(op);
    return copy;
}

static struct value *lane_of(struct widener *w, struct value *value, unsigned lane)
{
    if (!is_wide(w, value))
        return vector_current(w, value);
    LLVMTypeRef type = lane_type(w, value);
    int *mask = NEW_ARRAY(w->p->arena, int, llvm_lanes(type));
    for (unsigned i = 0; i < llvm_lanes(type); i++)
        mask[i] = (int)(i * w->width + lane);
    return build_shuffle(&w->b, vector_current(w, value), NULL, mask, type);
}

static struct value *with_lane(struct widener *w, struct value *whole, struct value *part,
                               unsigned lane)
{
    unsigned count = llvm_lanes(whole->type);
    int *mask = NEW_ARRAY(w->p->arena, int, count);
    for (unsigned i = 0; i < count; i++)
        mask[i] = (int)(i % w->width == lane ? count + i / w->width : i);
    return build_shuffle(&w->b, whole, part, mask, whole->type);
}

void vector_unroll(struct widener *w, struct op *call)
{
    struct value **results = NEW_ARRAY(w->p->arena, struct value *, call->out.count);
    for (unsigned lane = 0; lane < w->width; lane++) {
        struct value **operands = NEW_ARRAY(w->p->arena, struct value *, call->in.count);
        EACH(i, call->in)
            operands[i] = lane_of(w, call->in.at[i], lane);
        struct op *copy = build_clone(&w->b, call);
        copy->in.at = operands;
        EACH(i, call->out) {
            struct value *old = call->out.at[i], *part = copy->out.at[i];
            struct value *whole = lane ? results[i] : build_zero(&w->b, old->type);
            part->type = lane_type(w, old);
            results[i] = is_wide(w, old) ? with_lane(w, whole, part, lane) : part;
        }
    }
    EACH(i, call->out)
        ir_replace(call->out.at[i], results[i]);
    ir_remove(call);
}

static void widen_mask(struct widener *w, struct op *op)
{
    unsigned count = llvm_lanes(op->out.at[0]->type);
    int *mask = NEW_ARRAY(w->p->arena, int, count);
    for (unsigned i = 0; i < count; i++) {
        int element = op->mask[i / w->width];
        mask[i] = element < 0 ? -1 : element * (int)w->width + (int)(i % w->width);
    }
    op->mask = mask;
}

/* One condition for a whole vector stays one, or becomes one for each lane of it. */
static struct value *widen_condition(struct widener *w, struct value *condition, LLVMTypeRef result)
{
    LLVMTypeRef type = llvm_shaped_like(result, w->p->i1);
    if (lane_type(w, condition) != w->p->i1)
        return vector_spread(w, condition);
    if (!vector_varies(w, condition))
        return condition;
    return build_splat(&w->b, vector_current(w, condition), type);
}

static bool works_by_element(const struct widener *w, const struct op *op)
{
    switch (op->code) {
    case LLVMCall:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
        return false;
    case LLVMGetElementPtr:
        return !op->verbatim;
    case LLVMBitCast:
        return llvm_lanes(lane_type(w, op->in.at[0])) == llvm_lanes(lane_type(w, op->out.at[0]));
    default:
        return true;
    }
}

void vector_widen_computation(struct widener *w, struct op *op)
{
    /* Distances in an interleaved block are then those in its primal. */
    if (op->code == LLVMPtrToInt && vector_is_interleaved(w, op->in.at[0])) {
        struct builder *b = &w->b;
        struct value *number =
            build_cast(b, LLVMPtrToInt, vector_current(w, op->in.at[0]), w->p->i64);
        number = build_binary(b, LLVMUDiv, number, build_size(b, w->width));
        ir_replace(op->out.at[0], build_splat(b, number, op->out.at[0]->type));
        ir_remove(op);
        return;
    }
    if (!works_by_element(w, op)) {
        vector_repeat(w, op);
        return;
    }
    bool narrow = vector_is_interleaved(w, op->out.at[0]);
    EACH(i, op->in) {
        struct value *operand = op->in.at[i];
        op->in.at[i] = narrow ? vector_current(w, operand)
                       : op->code == LLVMSelect && !i
                           ? widen_condition(w, operand, op->out.at[0]->type)
                           : vector_spread(w, operand);
    }
    op->verbatim = false;
    if (op->code == OP_SHUFFLE)
        widen_mask(w, op);
}
