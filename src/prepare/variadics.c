/* The body of a variadic function moves to one that takes a va_list as its last parameter. Direct
 * callers make a list that says the registers are used up, and lay every argument out in ordinary
 * memory, as the System V x86-64 ABI (3.5.7) lays out those on the stack. The variadic function
 * remains, as a wrapper, for callers that have its address. Other ABIs are left alone. */
#include "prepare/import.h"
#include "prepare/rewrite.h"
#include "support/llvm.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { LIST_BYTES = 24, SLOT_BYTES = 8, INTEGER_REGISTERS_END = 48, FLOAT_REGISTERS_END = 176 };

struct variadics {
    struct arena *arena;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTypeRef pointer, list;
};

static bool calls_intrinsic(LLVMValueRef instruction, const char *prefix)
{
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? llvm_callee(instruction) : NULL;
    return callee && !strncmp(llvm_name(callee), prefix, strlen(prefix));
}

static void replace_by_copy(struct variadics *v, LLVMValueRef call, LLVMValueRef source)
{
    LLVMPositionBuilderBefore(v->builder, call);
    LLVMBuildMemCpy(v->builder, LLVMGetOperand(call, 0), SLOT_BYTES, source, SLOT_BYTES,
                    LLVMConstInt(LLVMInt64TypeInContext(v->context), LIST_BYTES, false));
    LLVMInstructionEraseFromParent(call);
}

static void lower_copies_and_ends(struct variadics *v, LLVMValueRef intrinsic)
{
    EACH_USE(use, intrinsic) {
        LLVMValueRef call = LLVMGetUser(use);
        if (calls_intrinsic(call, "llvm.va_copy"))
            replace_by_copy(v, call, LLVMGetOperand(call, 1));
        else if (calls_intrinsic(call, "llvm.va_end"))
            LLVMInstructionEraseFromParent(call);
    }
}

/* A thunk passes its arguments on with musttail, which needs them where they are. */
static bool can_fix(LLVMValueRef function)
{
    if (LLVMIsDeclaration(function) || !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) ||
        LLVMGetFunctionCallConv(function) == LLVMWin64CallConv)
        return false;
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(i, block)
            if (LLVMIsACallInst(i) && LLVMGetTailCallKind(i) == LLVMTailCallKindMustTail)
                return false;
    return true;
}

static LLVMValueRef declare_fixed(struct variadics *v, LLVMValueRef function)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    unsigned count = LLVMCountParams(function);
    LLVMTypeRef *parameters = NEW_ARRAY(v->arena, LLVMTypeRef, count + 1);
    LLVMGetParamTypes(type, parameters);
    parameters[count] = v->pointer;
    LLVMValueRef fixed =
        LLVMAddFunction(v->module, arena_printf(v->arena, "%s.adcc.fixed", llvm_name(function)),
                        LLVMFunctionType(LLVMGetReturnType(type), parameters, count + 1, false));
    LLVMSetLinkage(fixed, LLVMInternalLinkage);
    import_attributes(function, fixed);
    llvm_remove_attribute(fixed, LLVMAttributeFunctionIndex, "memory");
    return fixed;
}

static void move_to_fixed(struct variadics *v, LLVMValueRef function, LLVMValueRef fixed)
{
    import_body(function, fixed);
    LLVMSetSubprogram(fixed, LLVMGetSubprogram(function));
    LLVMSetSubprogram(function, NULL);
    if (LLVMHasPersonalityFn(function))
        LLVMSetPersonalityFn(fixed, LLVMGetPersonalityFn(function));
    EACH_BLOCK(block, fixed)
        EACH_INSTRUCTION(instruction, block)
            if (calls_intrinsic(instruction, "llvm.va_start"))
                replace_by_copy(v, instruction, LLVMGetLastParam(fixed));
}

/* Gives a new call the convention and parameter attributes of the function it names. */
static LLVMValueRef conform(LLVMValueRef call, LLVMValueRef fixed)
{
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(fixed));
    for (unsigned index = LLVMAttributeReturnIndex; index <= LLVMCountParams(fixed); index++) {
        unsigned count = LLVMGetAttributeCountAtIndex(fixed, index);
        LLVMAttributeRef attributes[count + 1];
        LLVMGetAttributesAtIndex(fixed, index, attributes);
        for (unsigned i = 0; i < count; i++)
            LLVMAddCallSiteAttribute(call, index, attributes[i]);
    }
    return call;
}

static void build_wrapper(struct variadics *v, LLVMValueRef function, LLVMValueRef fixed)
{
    static const char start_name[] = "llvm.va_start";
    LLVMPositionBuilderAtEnd(v->builder, LLVMAppendBasicBlockInContext(v->context, function, ""));
    LLVMSetCurrentDebugLocation2(v->builder, NULL);
    unsigned count = LLVMCountParams(function);
    LLVMValueRef *arguments = NEW_ARRAY(v->arena, LLVMValueRef, count + 1);
    LLVMGetParams(function, arguments);
    arguments[count] = LLVMBuildAlloca(v->builder, v->list, "");
    LLVMValueRef start = LLVMGetIntrinsicDeclaration(
        v->module, LLVMLookupIntrinsicID(start_name, strlen(start_name)), &v->pointer, 1);
    LLVMBuildCall2(v->builder, LLVMGlobalGetValueType(start), start, &arguments[count], 1, "");
    LLVMValueRef result = conform(
        LLVMBuildCall2(v->builder, LLVMGlobalGetValueType(fixed), fixed, arguments, count + 1, ""),
        fixed);
    LLVMBuildRet(v->builder, llvm_is_void(LLVMTypeOf(result)) ? NULL : result);
}

struct slot {
    LLVMValueRef value;
    bool in_memory; /* `value` is the address of the argument */
    uint64_t offset, size;
    unsigned alignment;
};

static struct slot slot_after(struct variadics *v, LLVMValueRef call, unsigned index, uint64_t end)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(v->module);
    LLVMValueRef value = LLVMGetOperand(call, index);
    LLVMAttributeRef byval = llvm_attribute(call, index + 1, "byval");
    LLVMAttributeRef stated = byval ? llvm_attribute(call, index + 1, "align") : NULL;
    LLVMTypeRef type = byval ? LLVMGetTypeAttributeValue(byval) : LLVMTypeOf(value);
    unsigned alignment =
        stated ? (unsigned)LLVMGetEnumAttributeValue(stated) : LLVMABIAlignmentOfType(layout, type);
    alignment = MAX(alignment, (unsigned)SLOT_BYTES);
    return (struct slot){value, byval != NULL, (end + alignment - 1) / alignment * alignment,
                         LLVMABISizeOfType(layout, type), alignment};
}

static LLVMValueRef local_for(struct variadics *v, LLVMValueRef call, LLVMTypeRef type)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(llvm_function_of(call));
    LLVMPositionBuilderBefore(v->builder, LLVMGetFirstInstruction(entry));
    LLVMValueRef local = LLVMBuildAlloca(v->builder, type, "");
    LLVMPositionBuilderBefore(v->builder, call);
    return local;
}

/* Stores the arguments from `first` on, and returns their address. */
static LLVMValueRef spill_arguments(struct variadics *v, LLVMValueRef call, unsigned first)
{
    LLVMTypeRef byte = LLVMInt8TypeInContext(v->context), i64 = LLVMInt64TypeInContext(v->context);
    VEC(struct slot) slots = {0};
    uint64_t end = 0;
    unsigned alignment = 2 * SLOT_BYTES;
    for (unsigned i = first; i < LLVMGetNumArgOperands(call); i++) {
        PUSH(v->arena, slots, slot_after(v, call, i, end));
        end = LAST(slots).offset + LAST(slots).size;
        alignment = MAX(alignment, LAST(slots).alignment);
    }
    LLVMValueRef area = local_for(v, call, LLVMArrayType2(byte, end + SLOT_BYTES));
    LLVMSetAlignment(area, alignment);
    EACH(i, slots) {
        struct slot slot = slots.at[i];
        LLVMValueRef offset = LLVMConstInt(i64, slot.offset, false);
        LLVMValueRef address = LLVMBuildInBoundsGEP2(v->builder, byte, area, &offset, 1, "");
        if (slot.in_memory)
            LLVMBuildMemCpy(v->builder, address, slot.alignment, slot.value, 1,
                            LLVMConstInt(i64, slot.size, false));
        else
            LLVMBuildStore(v->builder, slot.value, address);
    }
    return area;
}

static LLVMValueRef build_list(struct variadics *v, LLVMValueRef call, unsigned first)
{
    LLVMTypeRef i32 = LLVMInt32TypeInContext(v->context);
    LLVMValueRef fields[] = {LLVMConstInt(i32, INTEGER_REGISTERS_END, false),
                             LLVMConstInt(i32, FLOAT_REGISTERS_END, false),
                             spill_arguments(v, call, first), LLVMConstNull(v->pointer)};
    LLVMValueRef list = local_for(v, call, v->list);
    for (unsigned i = 0; i < COUNT(fields); i++)
        LLVMBuildStore(v->builder, fields[i],
                       LLVMBuildStructGEP2(v->builder, v->list, list, i, ""));
    return list;
}

static void redirect(struct variadics *v, LLVMValueRef call, LLVMValueRef fixed)
{
    unsigned count = LLVMCountParams(fixed);
    LLVMValueRef *arguments = NEW_ARRAY(v->arena, LLVMValueRef, count);
    for (unsigned i = 0; i + 1 < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    arguments[count - 1] = build_list(v, call, count - 1);
    LLVMTypeRef type = LLVMGlobalGetValueType(fixed);
    LLVMValueRef direct =
        LLVMIsAInvokeInst(call)
            ? LLVMBuildInvoke2(v->builder, type, fixed, arguments, count, LLVMGetNormalDest(call),
                               LLVMGetUnwindDest(call), "")
            : LLVMBuildCall2(v->builder, type, fixed, arguments, count, "");
    LLVMReplaceAllUsesWith(call, conform(direct, fixed));
    LLVMInstructionEraseFromParent(call);
}

static bool is_plain_call_of(LLVMValueRef call, LLVMValueRef function)
{
    return llvm_is_call(call) && LLVMGetCalledValue(call) == function &&
           LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(function) &&
           !(LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindMustTail);
}

static void fix(struct variadics *v, LLVMValueRef function)
{
    VEC(LLVMValueRef) calls = {0};
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (is_plain_call_of(call, function) &&
            use == LLVMGetOperandUse(call, LLVMGetNumOperands(call) - 1))
            PUSH(v->arena, calls, call);
    }
    if (!calls.count)
        return;
    LLVMValueRef fixed = declare_fixed(v, function);
    move_to_fixed(v, function, fixed);
    build_wrapper(v, function, fixed);
    EACH(i, calls)
        redirect(v, calls.at[i], fixed);
}

static bool is_system_v_x86_64(const char *triple)
{
    return !strncmp(triple, "x86_64", strlen("x86_64")) && !strstr(triple, "windows") &&
           !strstr(triple, "x32");
}

void rewrite_variadics(struct arena *arena, LLVMModuleRef module)
{
    if (!is_system_v_x86_64(LLVMGetTarget(module)))
        return;
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(context), ptr = LLVMPointerTypeInContext(context, 0);
    LLVMTypeRef fields[] = {i32, i32, ptr, ptr};
    struct variadics v = {arena,   module,
                          context, LLVMCreateBuilderInContext(context),
                          ptr,     LLVMStructTypeInContext(context, fields, COUNT(fields), false)};
    EACH_FUNCTION(function, module) {
        if (!strncmp(llvm_name(function), "llvm.va_", strlen("llvm.va_")))
            lower_copies_and_ends(&v, function);
        else if (can_fix(function))
            fix(&v, function);
    }
    LLVMDisposeBuilder(v.builder);
}
