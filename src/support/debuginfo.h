/* Debug information that LLVM-C has no getter for. Nodes are metadata wrapped as values, and every
 * function here answers NULL with NULL, so that a chain of them needs one test at its end. */
#ifndef ADCC_SUPPORT_DEBUGINFO_H
#define ADCC_SUPPORT_DEBUGINFO_H

#include "support/arena.h"

#include <llvm-c/Core.h>

/* Operand positions in LLVM 22. */
enum debug_field {
    DEBUG_VARIABLE_NAME = 1,
    DEBUG_SCOPE = 1,
    DEBUG_NAME = 2,
    DEBUG_SUBPROGRAM_TYPE = 4,
    DEBUG_BASE_TYPE = 5,
    DEBUG_SIGNATURE_TYPES = 5,
    DEBUG_RETAINED_NODES = 7,
};

LLVMValueRef debug_operand(struct arena *arena, LLVMValueRef node, unsigned index);
const char *debug_string(struct arena *arena, LLVMValueRef node, unsigned index);
LLVMValueRef debug_subprogram(LLVMValueRef function);
/* The subprogram whose source holds the instruction. */
LLVMValueRef debug_source_subprogram(struct arena *arena, LLVMValueRef instruction);
/* The same for the place of a call that the instruction was inlined at. */
LLVMValueRef debug_subprogram_at(struct arena *arena, LLVMValueRef instruction,
                                 LLVMMetadataRef location);
/* Whether the branch closes a loop that LLVM has vectorised, or one that such a loop leaves over.
 */
bool loop_is_vectorised(struct arena *arena, LLVMValueRef branch);

#endif
