/* A depth-first search over copies. Each `follow_` function either visits every source of a value
 * and returns true, or visits none and returns false. */
#include "request/trace.h"

#include "support/map.h"

#include <string.h>

struct tracer {
    struct front *front;
    struct map seen;
    value_list origins;
};

static void visit(struct tracer *tracer, LLVMValueRef value);

static bool visit_all(struct tracer *tracer, value_list values)
{
    EACH(i, values)
        visit(tracer, values.at[i]);
    return values.count;
}

static bool is_zero_offset(LLVMValueRef gep)
{
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (!LLVMIsAConstant(index) || !LLVMIsNull(index))
            return false;
    }
    return true;
}

/* The operand of a cast that keeps an address or a number what it was, else NULL. */
static LLVMValueRef cast_source(LLVMValueRef value)
{
    if (LLVMIsAGlobalAlias(value))
        return LLVMAliasGetAliasee(value);
    if (!LLVMIsAInstruction(value) && !LLVMIsAConstantExpr(value))
        return NULL;
    switch (LLVMIsAConstant(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value)) {
    case LLVMGetElementPtr:
        return is_zero_offset(value) ? LLVMGetOperand(value, 0) : NULL;
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
    case LLVMFreeze:
        return LLVMGetOperand(value, 0);
    default:
        return NULL;
    }
}

static LLVMValueRef strip_casts(LLVMValueRef value)
{
    while (cast_source(value) && cast_source(value) != value)
        value = cast_source(value);
    return value;
}

/* Lists what is stored at the address; false if anything else could write there. */
static bool collect_stores(struct arena *arena, LLVMValueRef address, value_list *stored)
{
    EACH_USE(use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address)
            PUSH(arena, *stored, LLVMGetOperand(user, 0));
        else if (cast_source(user) == address
                     ? !collect_stores(arena, user, stored)
                     : !LLVMIsALoadInst(user) && !llvm_is_lifetime_marker(user))
            return false;
    }
    return true;
}

static bool follow_slot(struct tracer *tracer, LLVMValueRef load, LLVMValueRef slot)
{
    value_list stored = {0};
    if (!collect_stores(tracer->front->arena, slot, &stored))
        return false;
    for (LLVMValueRef before = load; before; before = LLVMGetPreviousInstruction(before))
        if (LLVMIsAStoreInst(before) && strip_casts(LLVMGetOperand(before, 1)) == slot) {
            visit(tracer, LLVMGetOperand(before, 0));
            return true;
        }
    return visit_all(tracer, stored);
}

static bool follow_load(struct tracer *tracer, LLVMValueRef load)
{
    LLVMValueRef address = strip_casts(LLVMGetOperand(load, 0));
    if (LLVMIsAAllocaInst(address))
        return follow_slot(tracer, load, address);
    if (!LLVMIsAGlobalVariable(address) || !LLVMIsGlobalConstant(address) ||
        !LLVMGetInitializer(address) || !llvm_is_pointer(LLVMGlobalGetValueType(address)))
        return false;
    visit(tracer, LLVMGetInitializer(address));
    return true;
}

static unsigned parameter_index(LLVMValueRef parameter)
{
    unsigned index = 0;
    while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
        index++;
    return index;
}

bool calls_as_declared(LLVMValueRef user, LLVMValueRef function)
{
    return llvm_is_call(user) && LLVMGetCalledValue(user) == function &&
           LLVMGetCalledFunctionType(user) == LLVMGlobalGetValueType(function);
}

/* Only a local function has all of its callers in sight. */
static bool follow_parameter(struct tracer *tracer, LLVMValueRef parameter)
{
    LLVMValueRef function = LLVMGetParamParent(parameter);
    LLVMLinkage linkage = LLVMGetLinkage(function);
    if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage)
        return false;
    unsigned index = parameter_index(parameter);
    value_list arguments = {0};
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!calls_as_declared(call, function) ||
            LLVMGetOperandUse(call, (unsigned)LLVMGetNumOperands(call) - 1) != use)
            return false;
        PUSH(tracer->front->arena, arguments, LLVMGetOperand(call, index));
    }
    return visit_all(tracer, arguments);
}

/* What a function returns is followed only within it, and then translated for this one call. */
static LLVMValueRef returned_value(struct arena *arena, LLVMValueRef ret)
{
    LLVMValueRef value = strip_casts(LLVMGetOperand(ret, 0));
    LLVMValueRef slot = LLVMIsALoadInst(value) ? LLVMIsAAllocaInst(LLVMGetOperand(value, 0)) : NULL;
    value_list stored = {0};
    return slot && collect_stores(arena, slot, &stored) && stored.count == 1 ? stored.at[0] : value;
}

static bool follow_call(struct tracer *tracer, LLVMValueRef call)
{
    LLVMValueRef callee = llvm_callee(call);
    if (!callee || !calls_as_declared(call, callee) || LLVMGetLinkage(callee) == LLVMWeakAnyLinkage)
        return false;
    value_list results = {0};
    EACH_BLOCK(block, callee) {
        LLVMValueRef ret = LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
        LLVMValueRef value = ret ? returned_value(tracer->front->arena, ret) : NULL;
        if (LLVMIsAArgument(value))
            PUSH(tracer->front->arena, results, LLVMGetOperand(call, parameter_index(value)));
        else if (LLVMIsAConstant(value))
            PUSH(tracer->front->arena, results, value);
        else if (value)
            return false;
    }
    return visit_all(tracer, results);
}

static bool follow(struct tracer *tracer, LLVMValueRef value)
{
    if (cast_source(value)) {
        visit(tracer, cast_source(value));
        return true;
    }
    if (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) {
        for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < LLVMGetNumOperands(value); i++)
            visit(tracer, LLVMGetOperand(value, i));
        return true;
    }
    if (LLVMIsALoadInst(value))
        return follow_load(tracer, value);
    if (LLVMIsAArgument(value))
        return follow_parameter(tracer, value);
    return llvm_is_call(value) && follow_call(tracer, value);
}

static void visit(struct tracer *tracer, LLVMValueRef value)
{
    if (map_add(tracer->front->arena, &tracer->seen, value) && !follow(tracer, value))
        PUSH(tracer->front->arena, tracer->origins, value);
}

value_list trace_origins(struct front *front, LLVMValueRef value)
{
    struct tracer tracer = {.front = front};
    visit(&tracer, value);
    return tracer.origins;
}

LLVMValueRef trace_origin(struct front *front, LLVMValueRef value)
{
    value_list origins = trace_origins(front, value);
    return origins.count == 1 ? origins.at[0] : NULL;
}
