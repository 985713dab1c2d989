#include "prepare/registered.h"

#include "blas/step.h"
#include "linearize/rules.h"
#include "request/marks.h"

#include <llvm-c/Comdat.h>

bool prepare_has_derivative(LLVMValueRef function)
{
    return rule_for_function(function);
}

static void remove_everywhere(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    llvm_remove_attribute(function, index, name);
    EACH_USE(use, function)
        if (llvm_is_call(LLVMGetUser(use)) && LLVMGetCalledValue(LLVMGetUser(use)) == function)
            llvm_remove_attribute(LLVMGetUser(use), index, name);
}

/* The body of an inactive function tells what it overwrites. */
static bool is_followed(LLVMValueRef function)
{
    enum { WRITES = 0x82 }; /* through arguments, or to any variable */
    LLVMAttributeRef memory = llvm_attribute(function, LLVMAttributeFunctionIndex, "memory");
    return mark_of(function, MARK_INACTIVE) && !mark_of(function, MARK_MODEL) &&
           (!memory || LLVMGetEnumAttributeValue(memory) & WRITES) &&
           !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function));
}

/* LLVM must not replace a call by an argument that it returns, or by what its name stands for. */
static void hide(LLVMValueRef function)
{
    if (is_followed(function))
        mark_set(function, MARK_PINNED, "");
    else if (!LLVMIsDeclaration(function))
        prepare_drop_body(function);
    LLVMSetComdat(function, NULL);
    LLVMSetLinkage(function, LLVMExternalLinkage);
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nobuiltin");
    remove_everywhere(function, LLVMAttributeFunctionIndex, "alwaysinline");
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        remove_everywhere(function, i + 1, "returned");
}

static void grow_bounds(LLVMValueRef iter)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(iter)));
    EACH_USE(use, iter) {
        LLVMValueRef call = LLVMGetUser(use);
        LLVMPositionBuilderBefore(builder, call);
        LLVMValueRef growth =
            LLVMBuildIntCast2(builder, LLVMGetOperand(call, 1), LLVMTypeOf(call), true, "");
        LLVMSetOperand(call, 0, LLVMBuildAdd(builder, LLVMGetOperand(call, 0), growth, ""));
    }
    LLVMDisposeBuilder(builder);
}

/* A request that is still to be answered may be in a function whose address is taken, and which an
 * indirect call is therefore guessed to reach. */
static void drop_requesters(struct scratch *s)
{
    VEC(LLVMValueRef) requesters = {0};
    EACH_FUNCTION(function, s->module)
        if (LLVMIsDeclaration(function) && mark_is_request(function))
            EACH_USE(use, function)
                if (llvm_is_call(LLVMGetUser(use)))
                    PUSH(s->arena, requesters, llvm_function_of(LLVMGetUser(use)));
    EACH(i, requesters) {
        if (!LLVMIsDeclaration(requesters.at[i]))
            prepare_drop_body(requesters.at[i]);
        LLVMSetComdat(requesters.at[i], NULL);
        LLVMSetLinkage(requesters.at[i], LLVMExternalLinkage);
    }
}

void prepare_registered(struct scratch *s, const char *rule)
{
    drop_requesters(s);
    EACH_FUNCTION(function, s->module) {
        LLVMValueRef instead = mark_target(function, MARK_INSTEAD);
        if (!mark_of(function, MARK_INACTIVE) && mark_of(function, rule))
            mark_set(function, MARK_RULED, "");
        if (mark_overrides(function) || instead)
            hide(function);
        if (instead && !mark_overrides(function))
            prepare_forwarder(function, instead, NULL);
        if (mark_of(function, MARK_ITER))
            grow_bounds(function);
    }
}

void prepare_pin(struct scratch *s)
{
    EACH_FUNCTION(function, s->module)
        if (mark_of(function, MARK_PINNED) && !LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMWeakAnyLinkage);
}

void prepare_resolve_stand_ins(struct scratch *s)
{
    blas_erase_steps(s->module);
    EACH_FUNCTION(function, s->module) {
        const char *name = mark_of(function, MARK_STANDS_FOR);
        if (name && LLVMGetFirstUse(function))
            LLVMReplaceAllUsesWith(function,
                                   llvm_declare(s->module, name, LLVMGlobalGetValueType(function)));
    }
}
