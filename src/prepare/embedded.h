/* The bitcode that adcc carries, built from the C in runtime/, library/ and kernels/. */
#ifndef ADCC_PREPARE_EMBEDDED_H
#define ADCC_PREPARE_EMBEDDED_H

#include <llvm-c/Core.h>

enum embedded { EMBEDDED_RUNTIME, EMBEDDED_LIBRARY, EMBEDDED_KERNELS };

/* A fresh copy with the context and target of `host`, ready to be linked into it. */
LLVMModuleRef embedded_load(enum embedded part, LLVMModuleRef host);

#endif
