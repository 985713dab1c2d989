/* Moves definitions between two modules of one context. Unlike LLVM's linker, this brings no
 * module flags along and invalidates no handle in the host. */
#ifndef ADCC_PREPARE_IMPORT_H
#define ADCC_PREPARE_IMPORT_H

#include <llvm-c/Core.h>

/* Returns the host's internal version of `function`, with all that it refers to, compiled for the
 * same processor as `user`. The source module gives up those bodies: import each function once,
 * and only dispose of that module afterwards. */
LLVMValueRef import_function(LLVMValueRef function, LLVMValueRef user);

/* Copies the attributes of the function itself, of its result and of its parameters. */
void import_attributes(LLVMValueRef from, LLVMValueRef to);
/* Moves the blocks to a function whose parameters start with the same ones. */
void import_body(LLVMValueRef from, LLVMValueRef to);

#endif
