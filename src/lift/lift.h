/* From LLVM's control flow graph to a tree of regions, without copying code. */
#ifndef ADCC_LIFT_LIFT_H
#define ADCC_LIFT_LIFT_H

#include "ir/ir.h"

/* The program's version of a function that prepare() has left with two-way branches only and in
 * loop-closed form; it is lifted on first use. NULL if its control flow has no such tree. */
struct function *lift(struct program *p, LLVMValueRef source);
/* A second version, which is `constant`. */
struct function *lift_constant(struct program *p, LLVMValueRef source);
/* One more version like `first`, for other callers. */
struct function *lift_again(struct program *p, const struct function *first);

#endif
