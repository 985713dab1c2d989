/* Library calls whose effect depends on more than their name. */
#include "analysis/models.h"
#include "prepare/embedded.h"
#include "prepare/import.h"
#include "prepare/rewrite.h"
#include "request/marks.h"
#include "support/llvm.h"

#include <string.h>

static const char resources_mark[] = "adcc.resources";

static bool is_call_of(LLVMValueRef call, LLVMValueRef function)
{
    return llvm_is_call(call) && LLVMGetCalledValue(call) == function;
}

LLVMValueRef rewrite_library_helper(LLVMValueRef user, const char *name)
{
    LLVMValueRef helper = LLVMGetNamedFunction(LLVMGetGlobalParent(user), name);
    if (helper)
        return helper;
    LLVMModuleRef library = embedded_load(EMBEDDED_LIBRARY, LLVMGetGlobalParent(user));
    helper = import_function(LLVMGetNamedFunction(library, name), user);
    LLVMDisposeModule(library);
    return helper;
}

static void guard_setjmp(LLVMValueRef function)
{
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!is_call_of(call, function))
            continue;
        LLVMValueRef guard =
            rewrite_library_helper(llvm_function_of(call), "adcc_lib_first_return");
        LLVMValueRef next = LLVMIsAInvokeInst(call)
                                ? LLVMGetFirstInstruction(LLVMGetNormalDest(call))
                                : LLVMGetNextInstruction(call);
        LLVMPositionBuilderBefore(builder, next);
        LLVMValueRef checked =
            LLVMBuildCall2(builder, LLVMGlobalGetValueType(guard), guard, &call, 1, "");
        LLVMReplaceAllUsesWith(call, checked);
        LLVMSetOperand(checked, 0, call);
    }
    LLVMDisposeBuilder(builder);
}

/* Gives a model to the calls in which one operand is that number. */
static void model_calls_with(struct arena *arena, LLVMValueRef function, unsigned operand,
                             uint64_t number, const char *arguments)
{
    LLVMValueRef stand_in = mark_stand_in(arena, function, LLVMGlobalGetValueType(function));
    model_declare(stand_in, (struct model){"", arguments, '.', MODEL_INACTIVE});
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!is_call_of(call, function) || operand >= LLVMGetNumArgOperands(call))
            continue;
        LLVMValueRef value = LLVMGetOperand(call, operand);
        if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMIntToPtr)
            value = LLVMGetOperand(value, 0);
        if (LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) == number
                                      : LLVMIsAConstantPointerNull(value) && !number)
            LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, stand_in);
    }
}

/* Rust's locks, hash tables and files call futex, getrandom, gettid and statx by number. */
static void model_syscalls(struct arena *arena, LLVMValueRef function)
{
    static const struct {
        uint64_t x86_64, aarch64;
        const char *arguments;
    } harmless[] = {{202, 98, ".o."}, {318, 278, ".w."}, {186, 178, "."}, {332, 291, ".....w"}};
    const char *triple = LLVMGetTarget(LLVMGetGlobalParent(function));
    bool x86 = strstr(triple, "x86_64") == triple, arm = strstr(triple, "aarch64") == triple;
    for (size_t i = 0; (x86 || arm) && strstr(triple, "linux") && i < COUNT(harmless); i++)
        model_calls_with(arena, function, 0, x86 ? harmless[i].x86_64 : harmless[i].aarch64,
                         harmless[i].arguments);
}

/* A resource and its buffers are the library's to keep, but it computes nothing from them. */
static bool manages_resources(LLVMValueRef function)
{
    const char *name = llvm_name(function);
    return strstr(name, "_ZNSt3pmr") == name && strstr(name, "_resource");
}

bool rewrite_found_resources(LLVMModuleRef module)
{
    return LLVMGetNamedMetadata(module, resources_mark, strlen(resources_mark));
}

void rewrite_system_calls(struct arena *arena, LLVMModuleRef module)
{
    EACH_FUNCTION(function, module) {
        if (strstr(llvm_name(function), "St3pmr"))
            LLVMGetOrInsertNamedMetadata(module, resources_mark, strlen(resources_mark));
        if (!LLVMIsDeclaration(function) || !LLVMGetFirstUse(function) || mark_overrides(function))
            continue;
        if (manages_resources(function))
            rewrite_detach_calls(function);
        else if (strcmp(llvm_name(function), "syscall") == 0)
            model_syscalls(arena, function);
        else if (strcmp(llvm_name(function), "pthread_setspecific") == 0)
            model_calls_with(arena, function, 1, 1, "."); /* which only arms a key's destructor */
        else if (strcmp(llvm_name(function), "pthread_join") == 0)
            model_calls_with(arena, function, 1, 0, ".");
        else if (llvm_attribute(function, LLVMAttributeFunctionIndex, "returns_twice") &&
                 model_find(function))
            guard_setjmp(function);
    }
}
