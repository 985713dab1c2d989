/* A hook is called by its address, with word-sized arguments. Variables grow by one byte, so that
 * no two of them touch. */
#include "check/instrument.h"

#include "analysis/models.h"
#include "check/blocks.h"
#include "check/probe.h"
#include "check/survey.h"
#include "request/fit.h"

#include <string.h>

enum { MOST_HOOK_ARGUMENTS = 3 };

static LLVMValueRef word(struct front *front, uintptr_t value)
{
    return LLVMConstInt(LLVMIntPtrTypeInContext(front->context, front->layout), value, false);
}

static LLVMValueRef as_word(struct front *front, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMIntPtrTypeInContext(front->context, front->layout);
    return llvm_is_pointer(LLVMTypeOf(value))
               ? LLVMBuildPtrToInt(front->builder, value, type, "")
               : LLVMBuildIntCast2(front->builder, value, type, false, "");
}

static void call_hook(struct front *front, uintptr_t hook, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[MOST_HOOK_ARGUMENTS];
    for (unsigned i = 0; i < count; i++) {
        arguments[i] = as_word(front, arguments[i]);
        types[i] = LLVMTypeOf(arguments[i]);
    }
    LLVMBuildCall2(
        front->builder,
        LLVMFunctionType(LLVMVoidTypeInContext(front->context), types, count, false),
        LLVMConstIntToPtr(word(front, hook), LLVMPointerTypeInContext(front->context, 0)),
        arguments, count, "");
}

#define HOOK(front, hook, ...)                                                                     \
    call_hook(front, (uintptr_t)(hook), (LLVMValueRef[]){__VA_ARGS__},                             \
              COUNT(((LLVMValueRef[]){__VA_ARGS__})))

static LLVMValueRef size_of(struct front *front, LLVMTypeRef type)
{
    return word(front, LLVMABISizeOfType(front->layout, type));
}

static void move_after(struct front *front, LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMIsAInvokeInst(instruction)
                            ? LLVMGetFirstInstruction(LLVMGetNormalDest(instruction))
                            : LLVMGetNextInstruction(instruction);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(front->builder, next);
}

/* Leaves the builder before the instruction. */
static LLVMValueRef slot_before(struct front *front, LLVMValueRef instruction, LLVMTypeRef type)
{
    LLVMPositionBuilderBefore(front->builder, instruction);
    LLVMValueRef slot = build_slot(front, type);
    LLVMPositionBuilderBefore(front->builder, instruction);
    return slot;
}

static void report_access(struct front *front, LLVMValueRef address, LLVMTypeRef type, bool writes)
{
    if (!llvm_is_aggregate(type)) {
        enum number number = number_of(type);
        uint64_t size = number ? number_size(number) * llvm_lanes(type)
                               : LLVMStoreSizeOfType(front->layout, type);
        HOOK(front, writes ? survey_write : survey_read, address, word(front, size),
             word(front, number));
        return;
    }
    for (unsigned i = 0; i < llvm_member_count(type); i++)
        report_access(front, build_member_address(front, type, address, i),
                      llvm_member_type(type, i), writes);
}

/* A number that changes its type in a register is shown to the survey in a slot. */
static void report_conversion(struct front *front, LLVMValueRef cast)
{
    LLVMValueRef value = number_of(LLVMTypeOf(cast)) ? cast : LLVMGetOperand(cast, 0);
    if (!number_of(LLVMTypeOf(value)))
        return;
    LLVMValueRef slot = slot_before(front, LLVMGetNextInstruction(cast), LLVMTypeOf(value));
    fit_store(front, value, slot);
    report_access(front, slot, LLVMTypeOf(value), false);
}

static LLVMValueRef build_variable(struct front *front, LLVMValueRef size, unsigned alignment)
{
    LLVMValueRef padded = LLVMBuildAdd(front->builder, size, word(front, 1), "");
    LLVMValueRef variable =
        LLVMBuildArrayAlloca(front->builder, LLVMInt8TypeInContext(front->context), padded, "");
    LLVMSetAlignment(variable, MAX(alignment, sizeof(void *)));
    HOOK(front, blocks_add, variable, size, word(front, BLOCK_VARIABLE));
    return variable;
}

static void replace_alloca(struct front *front, LLVMValueRef old)
{
    LLVMValueRef size = LLVMBuildMul(front->builder, as_word(front, LLVMGetOperand(old, 0)),
                                     size_of(front, LLVMGetAllocatedType(old)), "");
    LLVMReplaceAllUsesWith(old, build_variable(front, size, LLVMGetAlignment(old)));
    LLVMInstructionEraseFromParent(old);
}

static void report_allocation(struct front *front, LLVMValueRef call, const struct model *model)
{
    /* The result of an invoke may not reach a successor that has other predecessors. */
    if (LLVMIsAInvokeInst(call) &&
        LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(LLVMGetNormalDest(call)))))
        return;
    move_after(front, call);
    LLVMValueRef size = word(front, 1);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (model_argument(model, i) == 'n')
            size = LLVMBuildMul(front->builder, size, as_word(front, LLVMGetOperand(call, i)), "");
    HOOK(front, blocks_add, call, size, word(front, BLOCK_VARIABLE));
}

static void add_aligned_block(size_t error, char **start, size_t size)
{
    if (!error)
        blocks_add(*start, size, BLOCK_VARIABLE);
}

/* A function with no body is taken to read arrays of the numbers that its type mentions. */
static void report_unseen_reads(struct front *front, LLVMValueRef call)
{
    enum number number = number_of(LLVMTypeOf(call));
    for (unsigned i = 0; !number && i < LLVMGetNumArgOperands(call); i++)
        number = number_of(LLVMTypeOf(LLVMGetOperand(call, i)));
    for (unsigned i = 0; number && i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i))) == LLVMPointerTypeKind)
            HOOK(front, survey_read_rest, LLVMGetOperand(call, i), word(front, number));
}

static void report_call(struct front *front, LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (byval_type(call, i))
            HOOK(front, survey_read, LLVMGetOperand(call, i), size_of(front, byval_type(call, i)),
                 word(front, NUMBER_NONE));
    LLVMValueRef callee = llvm_callee(call);
    if (!callee || !LLVMGetNumArgOperands(call))
        return;
    const char *name = llvm_name(callee);
    const struct model *model = model_find(callee);
    LLVMValueRef first = LLVMGetOperand(call, 0), none = word(front, NUMBER_NONE);
    if (!strncmp(name, "llvm.lifetime.", strlen("llvm.lifetime."))) {
        LLVMInstructionEraseFromParent(call); /* variables must not share an address */
    } else if (LLVMIsAMemIntrinsic(call)) {
        if (!LLVMIsAMemSetInst(call))
            HOOK(front, survey_read, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2), none);
        HOOK(front, survey_write, first, LLVMGetOperand(call, 2), none);
    } else if (model && model->kind == MODEL_FREE) {
        HOOK(front, blocks_remove, first);
    } else if (model && model->kind == MODEL_ALLOCATE) {
        report_allocation(front, call, model);
    } else if (!strcmp(name, "realloc")) {
        HOOK(front, blocks_remove, first);
        report_allocation(front, call, &(struct model){.arguments = ".n"});
    } else if (!strcmp(name, "posix_memalign") && LLVMIsACallInst(call)) {
        move_after(front, call);
        HOOK(front, add_aligned_block, call, first, LLVMGetOperand(call, 2));
    } else if (!model && LLVMIsDeclaration(callee)) {
        report_unseen_reads(front, call);
    }
}

static void instrument_instruction(struct front *front, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(front->builder, instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
        replace_alloca(front, instruction);
        break;
    case LLVMLoad:
        report_access(front, LLVMGetOperand(instruction, 0), LLVMTypeOf(instruction), false);
        break;
    case LLVMStore:
        move_after(front, instruction);
        report_access(front, LLVMGetOperand(instruction, 1),
                      LLVMTypeOf(LLVMGetOperand(instruction, 0)), true);
        break;
    case LLVMBitCast:
    case LLVMFPTrunc:
        report_conversion(front, instruction);
        break;
    case LLVMCall:
    case LLVMInvoke:
        report_call(front, instruction);
        break;
    default:
        break;
    }
}

/* The caller's copy of a byval argument is no block, so the function works on one that is. */
static void copy_byval_parameters(struct front *front, LLVMValueRef function)
{
    LLVMPositionBuilderBefore(front->builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        if (!byval_type(function, i))
            continue;
        LLVMValueRef parameter = LLVMGetParam(function, i),
                     size = size_of(front, byval_type(function, i));
        LLVMAttributeRef alignment = llvm_attribute(function, i + 1, "align");
        LLVMValueRef copy = build_variable(
            front, size, alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1);
        LLVMReplaceAllUsesWith(parameter, copy);
        LLVMBuildMemCpy(front->builder, copy, 1, parameter, 1, size);
    }
}

LLVMValueRef instrument_redeclare(struct front *front, LLVMValueRef global, LLVMTypeRef type)
{
    const char *name = arena_printf(front->arena, "%s", llvm_name(global));
    bool is_function = LLVMIsAFunction(global);
    LLVMValueRef fresh = is_function ? LLVMAddFunction(front->module, "", type)
                                     : LLVMAddGlobal(front->module, type, "");
    if (!is_function) {
        LLVMSetThreadLocal(fresh, LLVMIsThreadLocal(global));
        LLVMSetAlignment(fresh, LLVMPreferredAlignmentOfGlobal(front->layout, global));
    }
    LLVMReplaceAllUsesWith(global, fresh);
    (is_function ? LLVMDeleteFunction : LLVMDeleteGlobal)(global);
    LLVMSetValueName2(fresh, name, strlen(name));
    return fresh;
}

static void replace_global(struct front *front, LLVMValueRef old)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(old);
    enum block_kind kind = LLVMIsGlobalConstant(old) ? BLOCK_CONSTANT : BLOCK_VARIABLE;
    LLVMValueRef members[] = {LLVMGetInitializer(old),
                              LLVMConstNull(LLVMInt8TypeInContext(front->context))};
    LLVMValueRef padded = LLVMConstStructInContext(front->context, members, COUNT(members), false);
    /* The initialiser may refer to the old global, so a user must hold it while that is replaced.
     */
    LLVMValueRef holder = LLVMAddGlobal(front->module, LLVMTypeOf(padded), "");
    LLVMSetInitializer(holder, padded);
    LLVMValueRef global = instrument_redeclare(front, old, LLVMTypeOf(padded));
    LLVMSetInitializer(global, LLVMGetInitializer(holder));
    LLVMDeleteGlobal(holder);
    HOOK(front, blocks_add, global, size_of(front, type), word(front, kind));
}

void instrument_memory(struct front *front)
{
    LLVMBasicBlockRef start = LLVMGetInsertBlock(front->builder);
    value_list globals = {0}, instructions = {0};
    EACH_FUNCTION(function, front->module)
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block)
                PUSH(front->arena, instructions, instruction);
    EACH(i, instructions)
        instrument_instruction(front, instructions.at[i]);
    EACH_FUNCTION(function, front->module)
        if (!LLVMIsDeclaration(function) && function != LLVMGetBasicBlockParent(start))
            copy_byval_parameters(front, function);
    EACH_GLOBAL(global, front->module)
        if (!LLVMIsDeclaration(global) && !LLVMIsThreadLocal(global))
            PUSH(front->arena, globals, global);
    LLVMPositionBuilderAtEnd(front->builder, start);
    EACH(i, globals)
        replace_global(front, globals.at[i]);
}

void instrument_frame(struct front *front, LLVMValueRef before, LLVMValueRef primal,
                      value_list arguments, frame_hook *hook, void *context)
{
    LLVMTypeRef type = probe_frame_type(front, primal);
    LLVMValueRef frame = slot_before(front, before, type);
    EACH(i, arguments)
        fit_store(front, arguments.at[i], build_member_address(front, type, frame, i));
    HOOK(front, hook, word(front, (uintptr_t)context), frame);
}
