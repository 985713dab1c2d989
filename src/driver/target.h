/* The machine that a module is for. */
#ifndef ADCC_DRIVER_TARGET_H
#define ADCC_DRIVER_TARGET_H

#include "support/diag.h"

#include <llvm-c/TargetMachine.h>

/* Gives a module that names no target the host's, and one with no data layout its target's. */
bool target_complete(struct diag *diag, LLVMModuleRef module);
/* Whether two modules are for the same architecture. */
bool target_matches(LLVMModuleRef a, LLVMModuleRef b);
/* The caller disposes of the machine; NULL after an error. */
LLVMTargetMachineRef target_machine(struct diag *diag, LLVMModuleRef module, bool optimize);
/* Optimises the module as a compiler's -O3 or -O0 would. */
void target_optimize(LLVMTargetMachineRef machine, LLVMModuleRef module, bool optimize);

#endif
