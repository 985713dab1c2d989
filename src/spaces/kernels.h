/* What the front of adcc needs to know of device code. */
#ifndef ADCC_SPACES_KERNELS_H
#define ADCC_SPACES_KERNELS_H

#include "support/llvm.h"

bool device_is_target(LLVMModuleRef module);
bool device_is_kernel(LLVMValueRef function);

/* Gives an exported derivative what its primal has of a kernel's calling convention. */
void device_copy_abi(LLVMValueRef primal, LLVMValueRef function);
void device_copy_parameter(LLVMValueRef from, unsigned source, LLVMValueRef to, unsigned target);
/* Adds a float to memory that all threads add to. */
void device_build_add(LLVMBuilderRef builder, LLVMValueRef amount, LLVMValueRef address);

#endif
