/* Moves definitions between two modules of one context. Unlike LLVM's linker, this brings no
 * module flags along and invalidates no handle in the host. */
#ifndef ADCC_PREPARE_IMPORT_H
#define ADCC_PREPARE_IMPORT_H

#include <llvm-c/Core.h>

struct importer {
    LLVMModuleRef host;
    /* If set, what arrives is compiled for this function's processor. */
    LLVMValueRef user;
    /* The host's own version of a global, or NULL if it is to be imported. */
    LLVMValueRef (*original)(const struct importer *importer, LLVMValueRef global);
    const void *context;
};

/* Returns the host's version of a global, with all that it refers to; definitions become internal.
 * The source module gives up those bodies, and is good only for more imports afterwards. */
LLVMValueRef import_global(const struct importer *importer, LLVMValueRef global);
/* Imports from embedded bitcode into the module of `user`. All names get the prefix adcc_. */
LLVMValueRef import_function(LLVMValueRef function, LLVMValueRef user);

/* Copies the attributes of the function itself, of its result and of its parameters. */
void import_attributes(LLVMValueRef from, LLVMValueRef to);
/* Moves the blocks to a function whose parameters start with the same ones. */
void import_body(LLVMValueRef from, LLVMValueRef to);

#endif
