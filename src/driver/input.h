/* Reads, verifies and links the input files. */
#ifndef ADCC_DRIVER_INPUT_H
#define ADCC_DRIVER_INPUT_H

#include "request/export.h"

/* The module has a target and a data layout, and nothing in it tells where the files were. NULL
 * after an error. */
LLVMModuleRef input_read(struct arena *arena, struct diag *diag, LLVMContextRef context,
                         string_list paths);

#endif
