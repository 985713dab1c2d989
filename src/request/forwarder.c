#include "request/forwarder.h"

#include "request/fit.h"

LLVMValueRef forwarder_for(struct front *front, LLVMValueRef function, const char *name,
                           const LLVMValueRef *constants)
{
    LLVMValueRef forwarder = llvm_declare(front->module, name, LLVMGlobalGetValueType(function));
    if (!LLVMIsDeclaration(forwarder))
        return forwarder;
    LLVMSetLinkage(forwarder, LLVMInternalLinkage);
    llvm_copy_target(function, forwarder);
    value_list arguments = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        copy_abi(function, i + 1, forwarder, i + 1, true);
        PUSH(front->arena, arguments,
             constants && constants[i] ? constants[i] : LLVMGetParam(forwarder, i));
    }
    build_body(front, forwarder);
    LLVMValueRef call = build_abi_call(front, function, arguments);
    build_return(front, llvm_is_void(result_type(function)) ? NULL : call);
    return forwarder;
}
