#include "spaces/julia.h"

#include "spaces/spaces.h"

#include <string.h>

enum julia_call julia_function(LLVMValueRef function)
{
    static const struct {
        const char *name;
        enum julia_call call;
    } known[] = {
        {"julia.gc_alloc_obj", JULIA_OBJECT},    {"ijl_gc_alloc_typed", JULIA_OBJECT},
        {"jl_gc_alloc_typed", JULIA_OBJECT},     {"adcc.gc.memory", JULIA_MEMORY},
        {"adcc.gc.inline_memory", JULIA_MEMORY}, {"adcc.gc.data", JULIA_DATA},
        {"adcc.gc.loaded", JULIA_LOADED},        {"julia.pointer_from_objref", JULIA_ADDRESS},
        {"julia.write_barrier", JULIA_BARRIER},  {"adcc.gc.hold", JULIA_HOLD},
        {"julia.typeof", JULIA_TYPEOF},          {"jl_mightalias", JULIA_MIGHT_ALIAS},
    };
    const char *name = function ? llvm_name(function) : "";
    for (size_t i = 0; i < COUNT(known); i++)
        if (*name == *known[i].name && strcmp(name, known[i].name) == 0)
            return known[i].call;
    return JULIA_NONE;
}

enum julia_call julia_instruction(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? julia_function(llvm_callee(value)) : JULIA_NONE;
}

enum julia_call julia_op(const struct op *op)
{
    return op && op->code == LLVMCall ? julia_function(op->target) : JULIA_NONE;
}

bool julia_allocates(enum julia_call call)
{
    return call == JULIA_OBJECT || call == JULIA_MEMORY || call == JULIA_DATA;
}

LLVMValueRef julia_barrier(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef parent = LLVMPointerTypeInContext(context, SPACE_TRACKED);
    return llvm_declare(module, "julia.write_barrier",
                        LLVMFunctionType(LLVMVoidTypeInContext(context), &parent, 1, true));
}

bool julia_is_managed(LLVMTypeRef type)
{
    return space_of(type) >= SPACE_TRACKED && space_of(type) <= SPACE_LOADED;
}

bool julia_holds_reference(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return julia_holds_reference(LLVMGetElementType(type));
    for (unsigned i = 0; llvm_is_aggregate(type) && i < llvm_member_count(type); i++)
        if (julia_holds_reference(llvm_member_type(type, i)))
            return true;
    return space_of(type) == SPACE_TRACKED;
}

bool julia_is_derived(const struct value *value)
{
    return julia_is_managed(value->type) &&
           (space_of(value->type) != SPACE_TRACKED || ir_defined_by(value, LLVMGetElementPtr));
}

struct value *julia_owner(const struct op *op)
{
    enum julia_call call = julia_op(op);
    return call == JULIA_DATA || call == JULIA_LOADED ? op->in.at[1] : NULL;
}
