/* A global of the copy finds its original by name, since passes delete functions. */
#include "prepare/prepare.h"

#include "blas/step.h"
#include "prepare/device.h"
#include "prepare/embedded.h"
#include "prepare/objects.h"
#include "prepare/registered.h"
#include "prepare/rewrite.h"
#include "request/marks.h"

#include <stdlib.h>
#include <string.h>

static const char unnamed_prefix[] = "adcc.unnamed.";

static void name_unnamed(struct scratch *s, LLVMValueRef original, LLVMValueRef copy,
                         LLVMValueRef (*next)(LLVMValueRef))
{
    for (; original; original = next(original), copy = next(copy))
        if (!*llvm_name(original)) {
            const char *name = arena_printf(s->arena, "%s%u", unnamed_prefix, s->unnamed.count);
            LLVMSetValueName2(copy, name, strlen(name));
            PUSH(s->arena, s->unnamed, original);
        }
}

LLVMValueRef scratch_original(const struct scratch *s, LLVMValueRef global)
{
    const char *name = llvm_name(global);
    if (strncmp(name, unnamed_prefix, strlen(unnamed_prefix)) == 0)
        return s->unnamed.at[strtoul(name + strlen(unnamed_prefix), NULL, 10)];
    return llvm_named(s->host, name);
}

static LLVMValueRef copy_of(const struct scratch *s, LLVMValueRef original)
{
    EACH(i, s->unnamed)
        if (s->unnamed.at[i] == original)
            return llvm_named(s->module, arena_printf(s->arena, "%s%u", unnamed_prefix, i));
    return llvm_named(s->module, llvm_name(original));
}

LLVMValueRef prepare_forwarder(LLVMValueRef caller, LLVMValueRef callee, LLVMValueRef personality)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(caller));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    unsigned count = LLVMCountParams(caller);
    LLVMValueRef arguments[count + 1], call;
    LLVMGetParams(caller, arguments);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, caller, ""));
    if (personality) {
        LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(context, caller, "");
        LLVMBasicBlockRef pad = LLVMAppendBasicBlockInContext(context, caller, "");
        call = LLVMBuildInvoke2(builder, type, callee, arguments, count, next, pad, "");
        LLVMPositionBuilderAtEnd(builder, pad);
        LLVMValueRef caught =
            LLVMBuildLandingPad(builder, llvm_exception_type(context), personality, 0, "");
        LLVMSetCleanup(caught, true);
        LLVMBuildResume(builder, caught);
        LLVMPositionBuilderAtEnd(builder, next);
    } else {
        call = LLVMBuildCall2(builder, type, callee, arguments, count, "");
    }
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
    llvm_add_attribute(call, LLVMAttributeFunctionIndex, "alwaysinline");
    if (llvm_is_void(LLVMTypeOf(call)))
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildRet(builder, call);
    LLVMDisposeBuilder(builder);
    return call;
}

/* With these LLVM keeps a running result in a register. */
static void declare_lent(LLVMValueRef entry, unsigned param, LLVMTypeRef type)
{
    llvm_add_attribute(entry, param + 1, "noalias");
    if (!type)
        return;
    uint64_t bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(entry)), type);
    llvm_add_attribute(entry, param + 1, "writable");
    if (bytes)
        llvm_add_number(entry, param + 1, "dereferenceable", bytes);
}

static LLVMValueRef add_entry(struct scratch *s, const struct request *request)
{
    LLVMValueRef primal = copy_of(s, request->primal);
    LLVMValueRef entry =
        LLVMAddFunction(s->module, arena_printf(s->arena, "%s.entry", request->name),
                        LLVMGlobalGetValueType(primal));
    llvm_copy_target(primal, entry);
    LLVMValueRef call = prepare_forwarder(entry, primal, NULL);
    for (unsigned i = 0; i < LLVMCountParams(primal); i++) {
        const char *name = llvm_name(LLVMGetParam(request->primal, i));
        LLVMSetValueName2(LLVMGetParam(entry, i), name, strlen(name));
        LLVMAttributeRef byval = llvm_attribute(primal, i + 1, "byval");
        if (request->parameters[i].unaliased)
            declare_lent(entry, i, request->parameters[i].pointee);
        if (byval)
            LLVMAddCallSiteAttribute(call, i + 1, byval);
    }
    return entry;
}

struct scratch prepare(struct arena *arena, LLVMModuleRef host, struct request *const *requests,
                       unsigned count, bool optimize)
{
    struct scratch s = {.arena = arena, .host = host, .module = LLVMCloneModule(host)};
    s.runtime = embedded_load(EMBEDDED_RUNTIME, host);
    name_unnamed(&s, LLVMGetFirstGlobal(host), LLVMGetFirstGlobal(s.module), LLVMGetNextGlobal);
    name_unnamed(&s, LLVMGetFirstFunction(host), LLVMGetFirstFunction(s.module),
                 LLVMGetNextFunction);
    for (unsigned i = 0; i < count; i++)
        PUSH(arena, s.entries, add_entry(&s, requests[i]));
    rewrite_reductions(s.module);
    prepare_registered(&s, mark_of_rule(requests[0]));
    rewrite_device_calls(arena, s.module);
    rewrite_rust_formatting(arena, s.module);
    prepare_strip_unreached(&s);
    prepare_pin(&s);
    blas_expand(arena, s.module);
    rewrite_collector_calls(arena, s.module);
    rewrite_library_calls(arena, s.module);
    rewrite_system_calls(arena, s.module);
    rewrite_labels(arena, s.module);
    rewrite_variadics(arena, s.module);
    prepare_simplify(&s, optimize);
    rewrite_trampolines(arena, s.module);
    rewrite_rust_doubts(arena, s.module);
    rewrite_objects(arena, s.module, optimize);
    rewrite_shuffles(arena, s.module);
    rewrite_intrinsics(arena, s.module);
    rewrite_atomics(&s);
    prepare_unwinding(&s);
    prepare_canonicalize(&s);
    rewrite_puns(arena, s.module);
    return s;
}

void scratch_dispose(struct scratch *s)
{
    LLVMDisposeModule(s->runtime);
    LLVMDisposeModule(s->module);
}
