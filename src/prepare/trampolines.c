/* A trampoline is code made at run time, which calls an internal procedure with the frame of its
 * host. One that inlining has left becomes a function that finds the frame in a variable. */
#include "prepare/rewrite.h"
#include "support/llvm.h"

static LLVMValueRef add_slot(struct arena *arena, LLVMValueRef procedure)
{
    LLVMValueRef slot = LLVMAddGlobal(LLVMGetGlobalParent(procedure), LLVMTypeOf(procedure),
                                      arena_printf(arena, "%s.host", llvm_name(procedure)));
    LLVMSetInitializer(slot, LLVMConstNull(LLVMTypeOf(procedure)));
    LLVMSetLinkage(slot, LLVMInternalLinkage);
    LLVMSetThreadLocal(slot, true);
    return slot;
}

/* The frame is the procedure's last parameter. */
static LLVMValueRef add_closure(struct arena *arena, LLVMBuilderRef builder, LLVMValueRef procedure,
                                LLVMValueRef slot)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(procedure);
    unsigned count = LLVMCountParams(procedure);
    LLVMTypeRef params[count];
    LLVMValueRef arguments[count];
    LLVMGetParamTypes(type, params);
    LLVMValueRef closure = LLVMAddFunction(
        LLVMGetGlobalParent(procedure), arena_printf(arena, "%s.closure", llvm_name(procedure)),
        LLVMFunctionType(LLVMGetReturnType(type), params, count - 1, false));
    LLVMSetLinkage(closure, LLVMInternalLinkage);
    llvm_copy_target(procedure, closure);
    LLVMPositionBuilderAtEnd(builder,
                             LLVMAppendBasicBlockInContext(LLVMGetTypeContext(type), closure, ""));
    LLVMGetParams(closure, arguments);
    arguments[count - 1] = LLVMBuildLoad2(builder, params[count - 1], slot, "");
    LLVMValueRef call = LLVMBuildCall2(builder, type, procedure, arguments, count, "");
    llvm_add_attribute(call, count, "nest");
    LLVMBuildRet(builder, llvm_is_void(LLVMTypeOf(call)) ? NULL : call);
    return closure;
}

/* The one call that takes the trampoline's address, if nothing else makes or uses it. */
static LLVMValueRef only_adjustment(LLVMValueRef init, LLVMValueRef adjust)
{
    LLVMValueRef found = NULL;
    EACH_USE(use, LLVMGetOperand(init, 0)) {
        LLVMValueRef user = LLVMGetUser(use),
                     callee = llvm_is_call(user) ? llvm_callee(user) : NULL;
        if (user != init && (!callee || callee == llvm_callee(init) || (callee == adjust && found)))
            return NULL;
        found = callee == adjust ? user : found;
    }
    return found;
}

static bool takes_frame_last(LLVMValueRef procedure)
{
    if (!LLVMIsAFunction(procedure) || !LLVMCountParams(procedure))
        return false;
    for (unsigned i = 1; i < LLVMCountParams(procedure); i++)
        if (llvm_attribute(procedure, i, "byval") || llvm_attribute(procedure, i, "sret"))
            return false;
    return llvm_attribute(procedure, LLVMCountParams(procedure), "nest");
}

static void replace(struct arena *arena, LLVMValueRef init, LLVMValueRef address)
{
    LLVMValueRef procedure = LLVMGetOperand(init, 1), host = llvm_function_of(init);
    LLVMValueRef slot = add_slot(arena, procedure),
                 enter = rewrite_library_helper(host, "adcc_lib_enter_host");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(host)));
    LLVMReplaceAllUsesWith(address, add_closure(arena, builder, procedure, slot));
    LLVMPositionBuilderBefore(builder, init);
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(enter), enter,
                   (LLVMValueRef[]){slot, LLVMGetOperand(init, 2)}, 2, "");
    EACH_BLOCK(block, host)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block))) {
            LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(block));
            LLVMBuildStore(builder, LLVMGetInitializer(slot), slot);
        }
    LLVMInstructionEraseFromParent(address);
    LLVMInstructionEraseFromParent(init);
    LLVMDisposeBuilder(builder);
}

void rewrite_trampolines(struct arena *arena, LLVMModuleRef module)
{
    LLVMValueRef init = LLVMGetNamedFunction(module, "llvm.init.trampoline"),
                 adjust = LLVMGetNamedFunction(module, "llvm.adjust.trampoline");
    /* Another thread would not find the frame. */
    if (!init || !adjust || LLVMGetNamedFunction(module, "__kmpc_fork_call") ||
        LLVMGetNamedFunction(module, "__kmpc_fork_call_if"))
        return;
    EACH_USE(use, init) {
        LLVMValueRef call = LLVMGetUser(use), address = only_adjustment(call, adjust);
        if (address && takes_frame_last(LLVMGetOperand(call, 1)))
            replace(arena, call, address);
    }
}
