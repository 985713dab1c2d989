#include "prepare/expand.h"

#include <assert.h>
#include <string.h>

LLVMValueRef expand_operand(const struct expansion *x, unsigned index)
{
    return LLVMGetOperand(x->instruction, index);
}

LLVMValueRef expand_int32(const struct expansion *x, int64_t value)
{
    return LLVMConstInt(LLVMInt32TypeInContext(x->context), (uint64_t)value, true);
}

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

LLVMValueRef expand_lane(struct expansion *x, LLVMValueRef vector, unsigned lane)
{
    if (!is_vector(LLVMTypeOf(vector)))
        return vector;
    return LLVMBuildExtractElement(x->builder, vector, expand_int32(x, lane), "");
}

LLVMValueRef expand_set_lane(struct expansion *x, LLVMValueRef vector, unsigned lane,
                             LLVMValueRef value)
{
    if (!is_vector(LLVMTypeOf(vector)))
        return value;
    return LLVMBuildInsertElement(x->builder, vector, value, expand_int32(x, lane), "");
}

LLVMValueRef expand_splat(struct expansion *x, LLVMValueRef scalar, LLVMTypeRef shape)
{
    if (!is_vector(shape))
        return scalar;
    LLVMValueRef empty = LLVMGetPoison(llvm_shaped_like(shape, LLVMTypeOf(scalar)));
    return expand_slice(x, expand_set_lane(x, empty, 0, scalar), NULL, 0, 0, llvm_lanes(shape));
}

LLVMValueRef expand_shuffle(struct expansion *x, LLVMValueRef a, LLVMValueRef b,
                            const unsigned *picks, unsigned count)
{
    LLVMValueRef *mask = NEW_ARRAY(x->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        mask[i] = expand_int32(x, picks[i]);
    return LLVMBuildShuffleVector(x->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(mask, count), "");
}

LLVMValueRef expand_slice(struct expansion *x, LLVMValueRef a, LLVMValueRef b, unsigned first,
                          int step, unsigned count)
{
    unsigned *picks = NEW_ARRAY(x->arena, unsigned, count);
    for (unsigned i = 0; i < count; i++)
        picks[i] = first + i * (unsigned)step;
    return expand_shuffle(x, a, b, picks, count);
}

LLVMValueRef expand_pick(struct expansion *x, LLVMValueRef vector, LLVMValueRef index,
                         unsigned first, unsigned count)
{
    if (LLVMIsAConstantInt(index))
        return expand_lane(x, vector, first + (unsigned)LLVMConstIntGetZExtValue(index));
    index = LLVMBuildIntCast2(x->builder, index, LLVMInt32TypeInContext(x->context), false, "");
    LLVMValueRef picked = expand_lane(x, vector, first);
    for (unsigned i = 1; i < count; i++) {
        LLVMValueRef chosen = LLVMBuildICmp(x->builder, LLVMIntEQ, index, expand_int32(x, i), "");
        picked = LLVMBuildSelect(x->builder, chosen, expand_lane(x, vector, first + i), picked, "");
    }
    return picked;
}

LLVMValueRef expand_flagged(struct expansion *x, LLVMValueRef value)
{
    if (LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value) &&
        LLVMCanValueUseFastMathFlags(x->instruction))
        LLVMSetFastMathFlags(value, LLVMGetFastMathFlags(x->instruction));
    return value;
}

LLVMValueRef expand_call_overloaded(struct expansion *x, const char *name, LLVMTypeRef *types,
                                    unsigned type_count, LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    assert(id);
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(x->module, id, types, type_count);
    return expand_flagged(x, LLVMBuildCall2(x->builder, LLVMGlobalGetValueType(callee), callee,
                                            arguments, count, ""));
}

LLVMValueRef expand_call(struct expansion *x, const char *name, LLVMValueRef *arguments,
                         unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    return expand_call_overloaded(x, name, &type, 1, arguments, count);
}

LLVMValueRef expand_extreme(struct expansion *x, LLVMRealPredicate keeps_first, LLVMValueRef a,
                            LLVMValueRef b)
{
    return LLVMBuildSelect(x->builder, LLVMBuildFCmp(x->builder, keeps_first, a, b, ""), a, b, "");
}

static const char *precision_suffix(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(llvm_scalar_type(type))) {
    case LLVMFloatTypeKind:
        return "f";
    case LLVMDoubleTypeKind:
        return "";
    case LLVMX86_FP80TypeKind:
        return "l";
    default:
        return NULL;
    }
}

bool expand_can_detach(LLVMTypeRef type)
{
    return precision_suffix(type);
}

/* Applies adcc_detach, or adcc_attach if there is a second operand, to each lane. */
static LLVMValueRef mark_lanes(struct expansion *x, LLVMValueRef value, LLVMValueRef like)
{
    LLVMTypeRef type = LLVMTypeOf(value), scalar = llvm_scalar_type(type);
    unsigned count = like ? 2 : 1;
    LLVMTypeRef signature = LLVMFunctionType(scalar, (LLVMTypeRef[]){scalar, scalar}, count, false);
    const char *name =
        arena_printf(x->arena, "adcc_%s%s", like ? "attach" : "detach", precision_suffix(type));
    LLVMValueRef marker = llvm_declare(x->module, name, signature), result = LLVMGetPoison(type);
    for (unsigned i = 0; i < llvm_lanes(type); i++) {
        LLVMValueRef arguments[] = {expand_lane(x, value, i),
                                    like ? expand_lane(x, like, i) : NULL};
        result = expand_set_lane(
            x, result, i, LLVMBuildCall2(x->builder, signature, marker, arguments, count, ""));
    }
    return result;
}

LLVMValueRef expand_attach(struct expansion *x, LLVMValueRef value, LLVMValueRef like)
{
    return mark_lanes(x, value, like);
}

LLVMValueRef expand_detached_call(struct expansion *x)
{
    LLVMValueRef call = LLVMInstructionClone(x->instruction);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        if (!LLVMIsAConstant(operand) && expand_can_detach(LLVMTypeOf(operand)))
            LLVMSetOperand(call, i, mark_lanes(x, operand, NULL));
    }
    LLVMInsertIntoBuilder(x->builder, call);
    return call;
}
