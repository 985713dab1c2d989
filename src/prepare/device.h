/* Rewrites of device code. Each does nothing to code for a host. */
#ifndef ADCC_PREPARE_DEVICE_H
#define ADCC_PREPARE_DEVICE_H

#include "support/llvm.h"
#include "support/map.h"

/* Has every function inlined, except those of the maths libraries that have a rule. Runs first. */
void rewrite_device_calls(struct arena *arena, LLVMModuleRef module);
/* Finds the shuffles that move floats, whole or as two words. Runs after LLVM's passes. */
void rewrite_shuffles(struct arena *arena, LLVMModuleRef module);

#endif
