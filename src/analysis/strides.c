/* Congruences of integers: which multiples an index or a size runs through. */
#include "analysis/types.h"

#include <stdlib.h>

enum { LOOK_DEPTH = 6 };

/* offset + stride * k, for some integer k. */
struct congruence {
    uint64_t stride;
    int64_t offset;
};

static const struct congruence anything = {1, 0};

static struct congruence analyze(struct types *t, struct value *number, unsigned depth);

static uint64_t divisor(struct congruence x)
{
    return gcd(x.stride, x.offset < 0 ? -(uint64_t)x.offset : (uint64_t)x.offset);
}

static struct congruence either(struct congruence x, struct congruence y)
{
    int64_t gap = (int64_t)((uint64_t)x.offset - (uint64_t)y.offset);
    return (struct congruence){divisor((struct congruence){gcd(x.stride, y.stride), gap}),
                               x.offset};
}

static struct congruence product(struct congruence x, struct congruence y)
{
    struct congruence result;
    if (x.stride && y.stride) {
        x = (struct congruence){divisor(x), 0};
        y = (struct congruence){divisor(y), 0};
    }
    uint64_t factor = y.stride ? divisor(x) : divisor(y);
    if (__builtin_mul_overflow(y.stride ? y.stride : x.stride, factor, &result.stride) ||
        __builtin_mul_overflow(x.offset, y.offset, &result.offset) || result.stride >> 32)
        return anything;
    return result;
}

/* The two ends of a range lie in one object, a whole number of its elements apart. */
static struct congruence distance(struct types *t, struct value *end, struct value *begin)
{
    if (types_pointee(t, end).object != types_pointee(t, begin).object) {
        struct place first = types_pointee(t, begin);
        objects_unify(&t->objects, types_pointee(t, end), first);
    }
    struct place x = types_pointee(t, end), y = types_pointee(t, begin);
    if (!x.object->period)
        return anything;
    return (struct congruence){x.object->period, x.offset - y.offset};
}

static struct congruence of_operation(struct types *t, const struct op *op, unsigned depth)
{
    struct value **in = op->in.at;
    int64_t constant = 0;
    if (op->code == LLVMSub && ir_defined_by(in[0], LLVMPtrToInt) &&
        ir_defined_by(in[1], LLVMPtrToInt) && in[0]->type == t->p->i64)
        return distance(t, in[0], in[1]);
    struct congruence x = analyze(t, in[op->code == LLVMSelect], depth), y;
    switch (op->code) {
    case LLVMSExt:
    case LLVMZExt:
    case LLVMFreeze:
        return x;
    case LLVMOr:
        if (!op->verbatim || !LLVMGetIsDisjoint(op->source))
            return anything;
        /* falls through */
    case LLVMAdd:
    case LLVMSub:
        y = analyze(t, in[1], depth);
        y.offset = op->code == LLVMSub ? (int64_t)-(uint64_t)y.offset : y.offset;
        return (struct congruence){gcd(x.stride, y.stride),
                                   (int64_t)((uint64_t)x.offset + (uint64_t)y.offset)};
    case LLVMMul:
        return product(x, analyze(t, in[1], depth));
    case LLVMShl:
        return ir_integer(in[1], &constant) && constant >= 0 && constant < 32
                   ? product(x, (struct congruence){0, INT64_C(1) << constant})
                   : anything;
    case LLVMAnd:
        if (!ir_integer(in[1], &constant) || !constant)
            return anything;
        return (struct congruence){MAX(gcd(divisor(x), 1 << 16), gcd((uint64_t)constant, 1 << 16)),
                                   0};
    case LLVMSelect:
        return either(x, analyze(t, in[2], depth));
    default:
        return anything;
    }
}

static struct congruence analyze(struct types *t, struct value *number, unsigned depth)
{
    int64_t constant;
    if (ir_integer(number, &constant))
        return (struct congruence){0, constant};
    const struct op *op = number->def;
    if (!op || !depth || !op->in.count || !llvm_is_integer(number->type))
        return anything;
    if (op->code == OP_IF)
        return either(analyze(t, op->arm[0]->yields.at[number->position], depth - 1),
                      analyze(t, op->arm[1]->yields.at[number->position], depth - 1));
    return of_operation(t, op, depth - 1);
}

uint64_t types_stride(struct types *t, struct value *number, int64_t *offset)
{
    struct congruence result = analyze(t, number, LOOK_DEPTH);
    *offset = result.offset;
    return result.stride;
}

/* An index that wraps round would leave its object. */
static bool is_natural(const struct value *number, unsigned depth)
{
    int64_t constant;
    const struct op *op = number->def;
    if (ir_integer(number, &constant))
        return constant >= 0;
    if (!op)
        return number->region && ir_is_loop_body(number->region) && !number->position;
    bool wide = LLVMGetIntTypeWidth(llvm_scalar_type(number->type)) == 64;
    bool sums = op->code == LLVMAdd || op->code == LLVMMul || op->code == LLVMShl;
    if (op->code == LLVMZExt)
        return true;
    if (op->code == LLVMAnd && ir_integer(op->in.at[1], &constant))
        return constant >= 0;
    return depth && wide && sums && is_natural(op->in.at[0], depth - 1) &&
           is_natural(op->in.at[1], depth - 1);
}

bool types_is_natural(const struct value *number)
{
    return is_natural(number, LOOK_DEPTH);
}
