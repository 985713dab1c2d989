/* A function that throws to a handler inside the request must leave a complete tape, so throwing
 * has to be one of its exits. Inlining its body at an invoke makes every call in it an invoke. */
#include "prepare/prepare.h"

#include "lift/cfg.h"
#include "prepare/import.h"
#include "request/marks.h"

static const char unwinds[] = "adcc-unwinds";

struct unwinding {
    struct scratch *s;
    VEC(LLVMValueRef) found;
    const LLVMValueRef *targets;
    unsigned target_count;
};

bool prepare_unwinds(LLVMValueRef function)
{
    return mark_of(function, unwinds);
}

static void mark(struct unwinding *u, LLVMValueRef function, LLVMValueRef caller)
{
    if (LLVMIsDeclaration(function) || prepare_unwinds(function) ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) ||
        llvm_attribute(function, LLVMAttributeFunctionIndex, "nounwind"))
        return;
    mark_set(function, unwinds, "");
    if (!LLVMHasPersonalityFn(function))
        LLVMSetPersonalityFn(function, LLVMGetPersonalityFn(caller));
    PUSH(u->s->arena, u->found, function);
}

static void mark_callees(struct unwinding *u, LLVMValueRef call)
{
    LLVMValueRef callee = llvm_callee(call);
    if (callee)
        mark(u, callee, llvm_function_of(call));
    for (unsigned i = 0; !callee && i < u->target_count; i++)
        if (LLVMGlobalGetValueType(u->targets[i]) == LLVMGetCalledFunctionType(call))
            mark(u, u->targets[i], llvm_function_of(call));
}

static void find_handled_calls(struct unwinding *u, LLVMValueRef function)
{
    struct arena arena = {0};
    const struct cfg *cfg = cfg_build(&arena, function, false);
    EACH_BLOCK(block, function) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAInvokeInst(last) && cfg_block(cfg, LLVMGetUnwindDest(last)))
            mark_callees(u, last);
    }
    arena_release(&arena);
}

static void wrap(LLVMValueRef function)
{
    LLVMValueRef body =
        LLVMAddFunction(LLVMGetGlobalParent(function), "", LLVMGlobalGetValueType(function));
    LLVMSetLinkage(body, LLVMInternalLinkage);
    LLVMSetPersonalityFn(body, LLVMGetPersonalityFn(function));
    llvm_add_attribute(body, LLVMAttributeFunctionIndex, "alwaysinline");
    llvm_copy_target(function, body);
    import_body(function, body);
    prepare_forwarder(function, body, LLVMGetPersonalityFn(function));
}

void prepare_unwinding(struct scratch *s)
{
    struct unwinding u = {.s = s};
    u.targets = prepare_pointer_targets(s->arena, s->module, &u.target_count);
    EACH_FUNCTION(function, s->module)
        if (!LLVMIsDeclaration(function) && LLVMHasPersonalityFn(function))
            find_handled_calls(&u, function);
    EACH(i, u.found)
        EACH_BLOCK(block, u.found.at[i])
            EACH_INSTRUCTION(instruction, block)
                if (llvm_is_call(instruction))
                    mark_callees(&u, instruction);
    EACH(i, u.found)
        wrap(u.found.at[i]);
    if (u.found.count)
        llvm_run_passes(s->module, "always-inline");
}
