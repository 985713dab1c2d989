/* __enzyme_virtualreverse: the shadow of a function pointer, a constant record of the two halves of
 * a split derivative with the signatures of a custom gradient. adcc's own indirect calls go by the
 * primal's address and never read it, so any other pointer, such as a table of virtual functions,
 * serves as its own shadow. */
#include "composite/rewriter.h"

static enum activity activity_of(LLVMTypeRef type)
{
    return default_activity(type, MODE_SPLIT);
}

/* Floats come once, and everything else with a twin. */
static value_list doubled_parameters(struct front *front, LLVMValueRef primal)
{
    value_list list = {0};
    for (unsigned i = 0; i < LLVMCountParams(primal); i++) {
        PUSH(front->arena, list, LLVMGetParam(primal, i));
        if (activity_of(LLVMTypeOf(LAST(list))) != ACTIVITY_OUT)
            PUSH(front->arena, list, LAST(list));
    }
    return list;
}

/* A half passes on all its parameters but the twins of integers. */
static void define_half(struct front *front, LLVMValueRef half, enum entry entry,
                        LLVMValueRef primal)
{
    value_list operands = {0};
    unsigned next = 0;
    PUSH(front->arena, operands, primal);
    for (unsigned i = 0; i < LLVMCountParams(primal); i++) {
        enum activity activity = activity_of(LLVMTypeOf(LLVMGetParam(primal, i)));
        PUSH(front->arena, operands, LLVMGetParam(half, next++));
        if (activity == ACTIVITY_DUP)
            PUSH(front->arena, operands, LLVMGetParam(half, next));
        next += activity != ACTIVITY_OUT;
    }
    while (next < LLVMCountParams(half))
        PUSH(front->arena, operands, LLVMGetParam(half, next++));
    build_body(front, half);
    LLVMValueRef answer = build_marker_call(front, entry, result_type(half), operands);
    build_return(front, llvm_is_void(result_type(half)) ? NULL : answer);
}

static LLVMValueRef define_augmented(struct front *front, LLVMValueRef primal)
{
    LLVMTypeRef result = result_type(primal);
    LLVMTypeRef parts[] = {LLVMPointerTypeInContext(front->context, 0), result, result};
    unsigned count = llvm_is_void(result) ? 1 : activity_of(result) == ACTIVITY_DUP ? 3 : 2;
    LLVMValueRef half = add_companion(front, primal, "augmented",
                                      LLVMStructTypeInContext(front->context, parts, count, false),
                                      doubled_parameters(front, primal));
    define_half(front, half, ENTRY_AUGMENTFWD, primal);
    return half;
}

static LLVMValueRef define_reverse(struct front *front, LLVMValueRef primal)
{
    value_list like = doubled_parameters(front, primal);
    VEC(LLVMTypeRef) adjoints = {0};
    EACH(i, like)
        if (activity_of(LLVMTypeOf(like.at[i])) == ACTIVITY_OUT)
            PUSH(front->arena, adjoints, LLVMTypeOf(like.at[i]));
    if (activity_of(result_type(primal)) == ACTIVITY_OUT)
        PUSH(front->arena, like, LLVMConstNull(result_type(primal)));
    PUSH(front->arena, like, LLVMConstNull(LLVMPointerTypeInContext(front->context, 0)));
    LLVMTypeRef result =
        adjoints.count ? LLVMStructTypeInContext(front->context, adjoints.at, adjoints.count, false)
                       : LLVMVoidTypeInContext(front->context);
    LLVMValueRef half = add_companion(front, primal, "reverse", result, like);
    define_half(front, half, ENTRY_REVERSE, primal);
    return half;
}

static LLVMValueRef record_of(struct front *front, LLVMValueRef primal)
{
    const char *name = arena_printf(front->arena, "%s.record", llvm_name(primal));
    LLVMValueRef record = *llvm_name(primal) ? LLVMGetNamedGlobal(front->module, name) : NULL;
    if (record)
        return record;
    LLVMBasicBlockRef block = LLVMGetInsertBlock(front->builder);
    LLVMValueRef augmented = define_augmented(front, primal);
    LLVMValueRef halves[] = {augmented, define_reverse(front, primal)};
    LLVMValueRef both = LLVMConstStructInContext(front->context, halves, COUNT(halves), false);
    LLVMPositionBuilderAtEnd(front->builder, block);
    record = LLVMAddGlobal(front->module, LLVMTypeOf(both), name);
    LLVMSetInitializer(record, both);
    LLVMSetGlobalConstant(record, true);
    LLVMSetLinkage(record, LLVMInternalLinkage);
    return record;
}

bool rewrite_virtualreverse(struct rewriter *r)
{
    struct front *front = r->front;
    LLVMTypeRef declared = result_type(r->function);
    LLVMValueRef shadow = LLVMGetParam(r->function, r->next - 1);
    if (!operand_fits(front, shadow, declared))
        return REJECT(r, "'%s' must be declared to return a pointer", entry_name(r->entry));
    if (r->primal && !is_differentiable(front, r->primal, r->call))
        return false;
    if (r->primal && sret_type(r->primal))
        return REJECT(r, "'%s' is not supported for '%s', which returns its value through memory",
                      entry_name(r->entry), r->name);
    build_return(front,
                 fit_operand(front, r->primal ? record_of(front, r->primal) : shadow, declared));
    return true;
}
