/* The parts of emission that only vector mode needs; see vector/vector.h. */
#ifndef ADCC_EMIT_LANES_H
#define ADCC_EMIT_LANES_H

#include "emit/emitter.h"

/* Whether the operation is a load, store or accumulation with an address for each lane. */
bool emit_is_scattered(const struct emitter *e, const struct op *op);
LLVMValueRef emit_scattered(struct emitter *e, const struct op *op);

/* At the edge of a request a shadow is an array with a member for each lane, and inside it each
 * leaf is a vector. In between, a leaf is an array of its own lanes. With one lane all three are
 * plain values. */
LLVMTypeRef emit_lanes_type(const struct emitter *e, LLVMTypeRef type);
void emit_lanes_to_leaves(struct emitter *e, LLVMValueRef shadow, llvm_list *leaves);
LLVMValueRef emit_leaf_to_vector(struct emitter *e, LLVMValueRef leaf, LLVMTypeRef type);
LLVMValueRef emit_vector_to_leaf(struct emitter *e, LLVMValueRef vector, LLVMTypeRef type);
/* A leaf with the same value in each lane. */
LLVMValueRef emit_uniform_leaf(struct emitter *e, LLVMValueRef value);
/* Appends the leaves of the shadow that has these lanes. */
void emit_leaves_to_lanes(struct emitter *e, llvm_list leaves, llvm_list *flat);

#endif
