/* Calls whose derivative does not come from a body: those of inactive functions, of functions with
 * a custom rule, the steps of BLAS, and the hints about types.
 *
 * A custom rule is like the request's caller: it holds the shadows of all that its pointers reach,
 * and may use any byte of them. So those objects count as seeded. */
#ifndef ADCC_ANALYSIS_OPAQUE_H
#define ADCC_ANALYSIS_OPAQUE_H

#include "analysis/shadows.h"

/* An inactive function that may write memory is followed, as are its callees, in versions that are
 * `constant`: the pointers that they write have shadows, and the floats have no derivative. */
bool op_is_constant(const struct op *op);
/* Whether it goes from other code to an inactive function, whose results are constants. */
bool call_enters_inactive(const struct op *call);
/* Whether it is a store or a copy in such a function, and does not put back what it loaded. */
bool op_writes_constants(const struct op *op);
/* Whether no derivative passes through it, and its body is not followed. */
bool call_is_inactive(const struct op *call);
/* Whether such a call may change active floats that the operand points to. */
bool inactive_may_overwrite(struct activities *a, const struct op *call, unsigned operand);
/* Such a call has no model, but it keeps no pointer and names no variable. */
bool call_is_fortran_input(const struct op *op);
bool call_is_ruled(const struct op *call);
/* Whether a call of a rule's adapter, or of a registered allocator or release, may write memory
 * although the operation does not say so. */
bool call_writes_unseen(const struct op *call);
/* Whether the load, store or copy goes straight to or from a global that is inactive. */
bool touches_inactive_global(const struct op *op);
/* The adapter of a ruled call for one of the marks of request/marks.h. */
LLVMValueRef call_adapter(const struct op *call, const char *mark);
/* Whether a rule of the function for that direction trusts the parameter of its adapter. */
bool rules_trust(LLVMValueRef function, bool forward, unsigned position);
/* The size of the constant, global or argument, that the pointer is into, if that is known and it
 * holds no addresses, so that zeros will do for its shadow; else 0. */
uint64_t plain_constant_bytes(struct activities *a, struct value *pointer);

/* Hooks of the analyses. The first two say whether they have dealt with the call in full. */
bool types_opaque_call(struct types *t, struct op *call);
bool activity_connect_opaque(struct activities *a, struct op *call);
bool opaque_has_work(struct activities *a, const struct op *call);
/* Why the call cannot be differentiated and what would help; NULL if it can. */
const char *opaque_refusal(struct activities *a, const struct op *call, const char **help);

#endif
