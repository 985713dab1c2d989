/* Calls of the interface that ask for no derivative, and the inactivity of single calls, values and
 * parameters. Whatever is inactive is made to pass through a helper that is marked so. */
#include "request/registrations.h"

#include "analysis/models.h"
#include "request/trace.h"
#include "request/vocabulary.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static value_list arguments_of(struct front *front, LLVMValueRef call)
{
    value_list arguments = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        PUSH(front->arena, arguments, LLVMGetOperand(call, i));
    return arguments;
}

/* Starts an inactive function that takes these operands of the call, as the call passes them. */
static LLVMValueRef begin_inactive(struct front *front, LLVMValueRef call, value_list operands)
{
    LLVMValueRef caller = llvm_function_of(call);
    LLVMValueRef helper =
        helper_begin(front, caller, arena_printf(front->arena, "%s.inactive", llvm_name(caller)),
                     LLVMTypeOf(call), helper_types(front, operands));
    mark_set(helper, MARK_INACTIVE, "");
    for (unsigned index = LLVMAttributeReturnIndex; index <= LLVMGetNumArgOperands(call); index++)
        copy_abi(call, index, helper, index, true);
    return helper;
}

static void return_as(struct front *front, LLVMValueRef helper, LLVMValueRef value)
{
    LLVMTypeRef type = result_type(helper);
    build_return(front, llvm_is_void(type)                 ? NULL
                        : operand_fits(front, value, type) ? fit_operand(front, value, type)
                                                           : LLVMConstNull(type));
}

/* The call moves into the helper; one through a pointer hands that over last. */
static void outline_call(struct front *front, LLVMValueRef call)
{
    value_list operands = arguments_of(front, call);
    unsigned count = operands.count;
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAConstant(callee) && !LLVMIsAInlineAsm(callee))
        PUSH(front->arena, operands, callee);
    LLVMValueRef helper = begin_inactive(front, call, operands);
    LLVMValueRef inner = LLVMBuildCall2(front->builder, LLVMGetCalledFunctionType(call),
                                        operands.count > count ? LLVMGetLastParam(helper) : callee,
                                        helper_parameters(front, helper).at, count, "");
    LLVMSetInstructionCallConv(inner, LLVMGetInstructionCallConv(call));
    for (unsigned index = LLVMAttributeReturnIndex; index <= count; index++)
        copy_abi(call, index, inner, index, true);
    return_as(front, helper, inner);
    helper_redirect(front, call, helper, operands);
}

static void call_inactive(struct front *front, LLVMValueRef call)
{
    value_list operands = arguments_of(front, call), arguments = {0};
    unsigned position = sret_type(call) != NULL;
    LLVMValueRef callee = position < operands.count
                              ? LLVMIsAFunction(trace_origin(front, operands.at[position]))
                              : NULL;
    bool fits = callee && LLVMCountParams(callee) + 1 == operands.count &&
                (!LLVMGetFirstUse(call) ||
                 operand_fits(front, LLVMGetPoison(result_type(callee)), LLVMTypeOf(call)));
    for (unsigned i = 0; fits && i < LLVMCountParams(callee); i++)
        fits = operand_fits(front, operands.at[i + (i >= position)],
                            LLVMTypeOf(LLVMGetParam(callee, i)));
    if (!fits) {
        diag_report(front->diag, DIAG_ERROR, call,
                    "'" ENTRY_PREFIX "call_inactive' must be given a function by name and then "
                    "its arguments, and be declared with its result");
        return;
    }
    LLVMValueRef helper = begin_inactive(front, call, operands);
    for (unsigned i = 0; i < LLVMCountParams(callee); i++)
        PUSH(front->arena, arguments,
             fit_operand(front, LLVMGetParam(helper, i + (i >= position)),
                         LLVMTypeOf(LLVMGetParam(callee, i))));
    return_as(front, helper, build_abi_call(front, callee, arguments));
    helper_redirect(front, call, helper, operands);
}

static void make_pure(LLVMValueRef helper)
{
    static const char *const promises[] = {"memory", "nounwind", "willreturn", "alwaysinline"};
    for (size_t i = 0; i < COUNT(promises); i++)
        llvm_add_attribute(helper, LLVMAttributeFunctionIndex, promises[i]);
}

/* The ABI may have split a struct into its members, or have put it in memory. */
static void ignore_derivatives(struct front *front, LLVMValueRef call)
{
    value_list operands = arguments_of(front, call);
    LLVMValueRef helper = begin_inactive(front, call, operands), value = NULL;
    value_list parameters = helper_parameters(front, helper);
    if (sret_type(call) && operands.count == 2 && llvm_is_pointer(LLVMTypeOf(operands.at[1]))) {
        value = LLVMBuildMemCpy(front->builder, parameters.at[0], 1, parameters.at[1], 1,
                                LLVMSizeOf(sret_type(call)));
    } else if (operands.count) {
        value = operands.count > 1 ? build_struct(front, parameters) : parameters.at[0];
        value = operand_fits(front, value, LLVMTypeOf(call)) ? value : NULL;
        make_pure(helper);
    }
    if (!value) {
        diag_report(front->diag, DIAG_ERROR, call,
                    "'" ENTRY_PREFIX "ignore_derivatives' must return what it is given");
        return;
    }
    return_as(front, helper, value);
    helper_redirect(front, call, helper, operands);
}

static void read_hint(struct front *front, LLVMValueRef call, enum hint hint)
{
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef function = llvm_callee(call);
    if (!count || count > 2 || !llvm_is_pointer(LLVMTypeOf(LLVMGetOperand(call, 0))) ||
        (count == 2 && !llvm_is_integer(LLVMTypeOf(LLVMGetOperand(call, 1)))) ||
        LLVMGetFirstUse(call))
        diag_report(front->diag, DIAG_ERROR, call,
                    "'%s' takes a pointer and perhaps a number of bytes, and returns nothing",
                    diag_name(front->arena, function));
    mark_set(function, MARK_HINT, (char[]){(char)hint, '\0'});
}

static void read_iter(struct front *front, LLVMValueRef call)
{
    if (LLVMGetNumArgOperands(call) != 2 || !llvm_is_integer(LLVMTypeOf(call)) ||
        LLVMTypeOf(LLVMGetOperand(call, 0)) != LLVMTypeOf(call) ||
        !llvm_is_integer(LLVMTypeOf(LLVMGetOperand(call, 1))))
        diag_report(front->diag, DIAG_ERROR, call,
                    "'" ENTRY_PREFIX "iter' takes two integers, and returns the first");
    mark_set(llvm_callee(call), MARK_ITER, "");
}

/* False if the function is none of these entry points. */
static bool read_call(struct front *front, LLVMValueRef call, const char *name)
{
    static const char *const types[] = {"float", "double", "integer", "pointer"};
    name = strstr(name, ENTRY_PREFIX) + strlen(ENTRY_PREFIX);
    for (size_t i = 0; i < COUNT(types); i++)
        if (strncmp(name, types[i], strlen(types[i])) == 0) {
            read_hint(front, call, (enum hint)types[i][0]);
            return true;
        }
    if (strstr(name, "call_inactive") == name)
        call_inactive(front, call);
    else if (strstr(name, "ignore_derivatives") == name)
        ignore_derivatives(front, call);
    else if (strstr(name, "fixed_point") == name)
        fixed_point_expand(front, call);
    else if (strstr(name, "iter") == name)
        read_iter(front, call);
    else
        return false;
    return true;
}

static void read_calls(struct front *front, LLVMValueRef function)
{
    bool known = false;
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (llvm_is_call(call) && LLVMGetCalledValue(call) == function)
            known |= read_call(front, call, llvm_name(function));
    }
    if (!known)
        return;
    mark_set(function, MARK_HELPER, "");
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    model_declare(function, (struct model){"", ".", '.', MODEL_INACTIVE});
}

/* A copy of the value with no derivative, made before the instruction. */
static LLVMValueRef detached(struct front *front, LLVMValueRef value, LLVMValueRef before)
{
    LLVMValueRef caller = llvm_function_of(before);
    value_list operand = {&value, 1, 1};
    LLVMValueRef helper =
        helper_begin(front, caller, arena_printf(front->arena, "%s.inactive", llvm_name(caller)),
                     LLVMTypeOf(value), helper_types(front, operand));
    mark_set(helper, MARK_INACTIVE, "");
    make_pure(helper);
    build_return(front, LLVMGetParam(helper, 0));
    LLVMPositionBuilderBefore(front->builder, before);
    return fit_call(front, helper, operand);
}

static void detach_uses(struct front *front, LLVMValueRef value, LLVMValueRef before)
{
    if (!LLVMGetFirstUse(value))
        return;
    while (LLVMIsAPHINode(before) || LLVMIsALandingPadInst(before) || LLVMIsAAllocaInst(before))
        before = LLVMGetNextInstruction(before);
    LLVMValueRef copy = detached(front, value, before);
    LLVMReplaceAllUsesWith(value, copy);
    LLVMSetOperand(copy, 0, value);
}

static void detach_operand(struct front *front, LLVMValueRef instruction, unsigned index)
{
    LLVMSetOperand(instruction, index,
                   detached(front, LLVMGetOperand(instruction, index), instruction));
}

static bool is_inactive_at(LLVMValueRef call, LLVMAttributeIndex index)
{
    LLVMValueRef callee = llvm_callee(call);
    return mark_at(call, index, MARK_INACTIVE) || (callee && mark_at(callee, index, MARK_INACTIVE));
}

static void apply_to_instruction(struct front *front, LLVMValueRef instruction)
{
    bool is_call = llvm_is_call(instruction);
    bool inactive = LLVMHasMetadata(instruction) && llvm_metadata(instruction, MARK_INACTIVE);
    if (is_call && !LLVMIsAIntrinsicInst(instruction) &&
        (inactive || mark_of(instruction, MARK_INACTIVE))) {
        outline_call(front, instruction);
        return;
    }
    inactive |= is_call && mark_of(instruction, MARK_INACTIVE);
    for (unsigned i = 0; is_call && i < LLVMGetNumArgOperands(instruction); i++)
        if (is_inactive_at(instruction, i + 1) ||
            (inactive && i == 1 && LLVMIsAMemCpyInst(instruction)))
            detach_operand(front, instruction, i);
    inactive |= is_call && is_inactive_at(instruction, LLVMAttributeReturnIndex);
    if (inactive && LLVMIsAStoreInst(instruction))
        detach_operand(front, instruction, 0);
    else if (inactive && LLVMIsAInvokeInst(instruction))
        diag_report(front->diag, DIAG_ERROR, instruction,
                    "the attribute '" MARK_INACTIVE
                    "' on the result of an invoke is not supported");
    else if (inactive && !LLVMIsAAllocaInst(instruction) && LLVMGetNextInstruction(instruction))
        detach_uses(front, instruction, LLVMGetNextInstruction(instruction));
}

static void apply_to_body(struct front *front, LLVMValueRef function)
{
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            apply_to_instruction(front, instruction);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (mark_at(function, i + 1, MARK_INACTIVE))
            detach_uses(front, LLVMGetParam(function, i),
                        LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
}

void hints_apply(struct front *front)
{
    EACH_FUNCTION(function, front->module) {
        if (mark_of(function, MARK_HELPER))
            continue;
        if (!LLVMIsDeclaration(function))
            apply_to_body(front, function);
        else if (strstr(llvm_name(function), ENTRY_PREFIX) && !entry_of(function))
            read_calls(front, function);
    }
}

static void erase_call(struct front *front, LLVMValueRef call, LLVMValueRef function)
{
    /* An invoke keeps both of its edges. */
    value_list operands = arguments_of(front, call);
    if (LLVMIsAInvokeInst(call)) {
        LLVMValueRef helper = begin_inactive(front, call, operands);
        return_as(front, helper, LLVMGetParam(helper, 0));
        helper_redirect(front, call, helper, operands);
        return;
    }
    if (mark_of(function, MARK_ITER))
        LLVMReplaceAllUsesWith(call, operands.at[0]);
    LLVMInstructionEraseFromParent(call);
}

void hints_erase(struct front *front)
{
    EACH_FUNCTION(function, front->module)
        if (mark_of(function, MARK_HINT) || mark_of(function, MARK_ITER))
            EACH_USE(use, function)
                erase_call(front, LLVMGetUser(use), function);
}
