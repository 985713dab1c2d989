/* The small functions that registrations and hints are expressed with. */
#include "request/registrations.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMValueRef helper_begin(struct front *front, LLVMValueRef model, const char *name,
                          LLVMTypeRef result, type_list parameters)
{
    LLVMValueRef helper = LLVMAddFunction(
        front->module, name, LLVMFunctionType(result, parameters.at, parameters.count, false));
    LLVMSetLinkage(helper, LLVMInternalLinkage);
    mark_set(helper, MARK_HELPER, "");
    llvm_copy_target(model, helper);
    build_body(front, helper);
    return helper;
}

value_list helper_parameters(struct front *front, LLVMValueRef function)
{
    value_list parameters = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        PUSH(front->arena, parameters, LLVMGetParam(function, i));
    return parameters;
}

type_list helper_types(struct front *front, value_list values)
{
    type_list types = {0};
    EACH(i, values)
        PUSH(front->arena, types, LLVMTypeOf(values.at[i]));
    return types;
}

LLVMValueRef helper_redirect(struct front *front, LLVMValueRef call, LLVMValueRef function,
                             value_list arguments)
{
    LLVMPositionBuilderBefore(front->builder, call);
    LLVMSetCurrentDebugLocation2(front->builder, LLVMInstructionGetDebugLoc(call));
    LLVMValueRef fresh =
        LLVMIsAInvokeInst(call)
            ? LLVMBuildInvoke2(front->builder, LLVMGlobalGetValueType(function), function,
                               arguments.at, arguments.count, LLVMGetNormalDest(call),
                               LLVMGetUnwindDest(call), "")
            : fit_call(front, function, arguments);
    for (unsigned index = LLVMAttributeReturnIndex; index <= arguments.count; index++)
        copy_abi(function, index, fresh, index, true);
    if (LLVMGetFirstUse(call))
        LLVMReplaceAllUsesWith(call, fresh);
    LLVMInstructionEraseFromParent(call);
    return fresh;
}
