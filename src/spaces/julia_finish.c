/* What Julia's late pass must find in a function in order to give it its roots. */
#include "prepare/import.h"
#include "prepare/prepare.h"
#include "spaces/julia.h"
#include "spaces/spaces.h"

#include <string.h>

static const char stand_in_prefix[] = "adcc.gc.", task_getter[] = "julia.get_pgcstack";

static void build_at_entry(LLVMBuilderRef builder, LLVMValueRef function)
{
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
}

/* A slot of the entry block is a root, and a volatile store keeps it a slot. */
static void build_hold(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef object = LLVMGetOperand(call, 0);
    build_at_entry(builder, llvm_function_of(call));
    LLVMValueRef slot = LLVMBuildAlloca(builder, LLVMTypeOf(object), "root");
    LLVMPositionBuilderBefore(builder, call);
    LLVMSetVolatile(LLVMBuildStore(builder, object, slot), true);
}

static void build_use(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef pointer = LLVMGetOperand(call, 0);
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    LLVMValueRef nothing =
        LLVMGetInlineAsm(type, "", 0, "r", 1, true, false, LLVMInlineAsmDialectATT, false);
    LLVMPositionBuilderBefore(builder, call);
    LLVMBuildCall2(builder, type, nothing, &pointer, 1, "");
}

static void resolve(struct scratch *s, LLVMBuilderRef builder, LLVMValueRef stand_in)
{
    const char *name = llvm_name(stand_in) + strlen(stand_in_prefix);
    LLVMValueRef body =
        LLVMGetNamedFunction(s->runtime, arena_printf(s->arena, "adcc_gc_%s", name));
    if (body) {
        LLVMReplaceAllUsesWith(stand_in, import_function(body, s->entries.at[0]));
        return;
    }
    EACH_USE(use, stand_in) {
        LLVMValueRef call = LLVMGetUser(use);
        (julia_function(stand_in) == JULIA_HOLD ? build_hold : build_use)(builder, call);
        LLVMInstructionEraseFromParent(call);
    }
}

void julia_resolve(struct scratch *s)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(s->module));
    EACH_FUNCTION(function, s->module)
        if (strncmp(llvm_name(function), stand_in_prefix, strlen(stand_in_prefix)) == 0)
            resolve(s, builder, function);
    LLVMDisposeBuilder(builder);
}

/* A root that is undefined on some path would be scanned all the same. Returns whether the
 * instruction has a managed operand. */
static bool define_operands(LLVMValueRef instruction)
{
    bool managed = false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!julia_is_managed(LLVMTypeOf(operand)))
            continue;
        managed = true;
        if (LLVMIsUndef(operand))
            LLVMSetOperand(instruction, i, LLVMConstNull(LLVMTypeOf(operand)));
    }
    return managed;
}

static bool has_collector(const struct scratch *s)
{
    return LLVMGetNamedFunction(s->host, task_getter) ||
           LLVMGetNamedFunction(s->host, "julia.gc_alloc_obj");
}

/* Only a function that asks for its task in its entry block gets a frame for roots. */
void julia_finish(struct scratch *s, LLVMValueRef function)
{
    bool managed = false;
    VEC(LLVMValueRef) getters = {0};
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block) {
            managed |= define_operands(instruction);
            if (LLVMIsACallInst(instruction) &&
                strcmp(llvm_name(LLVMGetCalledValue(instruction)), task_getter) == 0)
                PUSH(s->arena, getters, instruction);
        }
    if (!getters.count && !(managed && has_collector(s)))
        return;
    LLVMContextRef context = LLVMGetModuleContext(s->module);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMTypeRef type = LLVMFunctionType(LLVMPointerTypeInContext(context, 0), NULL, 0, false);
    build_at_entry(builder, function);
    LLVMValueRef task =
        LLVMBuildCall2(builder, type, llvm_declare(s->module, task_getter, type), NULL, 0, "");
    EACH(i, getters) {
        LLVMReplaceAllUsesWith(getters.at[i], task);
        LLVMInstructionEraseFromParent(getters.at[i]);
    }
    LLVMDisposeBuilder(builder);
}
