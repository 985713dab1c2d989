/* A result is often written to a variable of the caller's. Where that is in sight, the parameter is
 * as good as `restrict`. */
#ifndef ADCC_REQUEST_LENT_H
#define ADCC_REQUEST_LENT_H

#include "support/llvm.h"

/* Whether the operand of a marker call is a variable that only the primal's parameter `index` can
 * lead to during that call. */
bool variable_is_lent(LLVMValueRef call, LLVMValueRef operand, LLVMValueRef primal, unsigned index);

#endif
