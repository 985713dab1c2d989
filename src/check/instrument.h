/* Adds calls of adcc's own functions to a module that will run in this process. None of them
 * changes what the code computes. */
#ifndef ADCC_CHECK_INSTRUMENT_H
#define ADCC_CHECK_INSTRUMENT_H

#include "request/front.h"

typedef void frame_hook(void *context, char *frame);

/* Reports every variable and allocation to blocks.h, and every access to survey.h. Global variables
 * are reported where the builder is, in a function that has no terminator yet. */
void instrument_memory(struct front *front);
/* Before the instruction, calls the hook with a frame of `primal` that holds the arguments. */
void instrument_frame(struct front *front, LLVMValueRef before, LLVMValueRef primal,
                      value_list arguments, frame_hook *hook, void *context);
/* Replaces a global or function by a new one of the same name, with no definition. */
LLVMValueRef instrument_redeclare(struct front *front, LLVMValueRef global, LLVMTypeRef type);

#endif
