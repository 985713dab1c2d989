/* Where an operand's value comes from, in IR that may not have been optimised. */
#ifndef ADCC_REQUEST_TRACE_H
#define ADCC_REQUEST_TRACE_H

#include "request/front.h"

/* Every value that `value` may be a copy of, seen through casts, aliases, selects, phis, stack
 * slots, constant globals, calls and the parameters of local functions. What cannot be followed
 * stands for itself, so the list is complete. */
value_list trace_origins(struct front *front, LLVMValueRef value);
/* The origin if there is exactly one, else NULL. */
LLVMValueRef trace_origin(struct front *front, LLVMValueRef value);
/* Whether `user` is a direct call of the function, with the function's own type. */
bool calls_as_declared(LLVMValueRef user, LLVMValueRef function);

#endif
