#include "spaces/kernels.h"

#include "prepare/embedded.h"
#include "prepare/import.h"
#include "runtime/device.h"
#include "spaces/spaces.h"

#include <string.h>

bool device_is_target(LLVMModuleRef module)
{
    const char *triple = LLVMGetTarget(module);
    return strncmp(triple, "nvptx", strlen("nvptx")) == 0 ||
           strncmp(triple, "amdgcn", strlen("amdgcn")) == 0;
}

bool device_is_kernel(LLVMValueRef function)
{
    unsigned convention = LLVMGetFunctionCallConv(function);
    return convention == LLVMPTXKernelCallConv || convention == LLVMAMDGPUKERNELCallConv;
}

void device_copy_abi(LLVMValueRef primal, LLVMValueRef function)
{
    static const char *const bounds[] = {"nvvm.maxntid", "nvvm.reqntid", "uniform-work-group-size",
                                         "amdgpu-flat-work-group-size"};
    if (!device_is_target(LLVMGetGlobalParent(primal)))
        return;
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "convergent");
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    if (!device_is_kernel(primal))
        return;
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(primal));
    LLVMSetVisibility(function, LLVMGetVisibility(primal));
    for (size_t i = 0; i < COUNT(bounds); i++) {
        LLVMAttributeRef bound = LLVMGetStringAttributeAtIndex(
            primal, LLVMAttributeFunctionIndex, bounds[i], (unsigned)strlen(bounds[i]));
        if (bound)
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, bound);
    }
}

/* An AMDGPU kernel finds a struct among its arguments, and so the struct's shadow too. */
void device_copy_parameter(LLVMValueRef from, unsigned source, LLVMValueRef to, unsigned target)
{
    static const char *const names[] = {"byref", "align"};
    for (size_t i = 0; i < COUNT(names) && llvm_attribute(from, source, "byref"); i++)
        if (llvm_attribute(from, source, names[i]))
            LLVMAddAttributeAtIndex(to, target, llvm_attribute(from, source, names[i]));
}

void device_build_add(LLVMBuilderRef builder, LLVMValueRef amount, LLVMValueRef address)
{
    LLVMValueRef user = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    LLVMModuleRef module = LLVMGetGlobalParent(user);
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(amount));
    if (spaces_platform(module) == PLATFORM_AMDGPU ||
        (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind)) {
        LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpFAdd, address, amount,
                           LLVMAtomicOrderingMonotonic, false);
        return;
    }
    LLVMModuleRef runtime = embedded_load(EMBEDDED_RUNTIME, module);
    const char *name =
        kind == LLVMFloatTypeKind ? "adcc_device_add_float" : "adcc_device_add_double";
    LLVMValueRef add = import_function(LLVMGetNamedFunction(runtime, name), user);
    LLVMValueRef known = LLVMConstInt(LLVMTypeOf(LLVMGetLastParam(add)),
                                      ADDRESS_LOOKS_UNIFORM | ADDRESS_MAY_BE_LOCAL, false);
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(add), add,
                   (LLVMValueRef[]){amount, address, known, LLVMConstNull(LLVMTypeOf(known))},
                   LLVMCountParams(add), "");
    LLVMDisposeModule(runtime);
}
