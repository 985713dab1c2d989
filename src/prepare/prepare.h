/* Brings the code that requests reach into the form that lift() expects. All of it happens in a
 * scratch copy of the module, where the derivatives are emitted too. */
#ifndef ADCC_PREPARE_PREPARE_H
#define ADCC_PREPARE_PREPARE_H

#include "request/request.h"
#include "support/llvm.h"
#include "support/map.h"

struct scratch {
    struct arena *arena;
    LLVMModuleRef module, host;
    LLVMModuleRef runtime;
    VEC(LLVMValueRef) entries; /* for each request, a function that nothing calls */
    VEC(LLVMValueRef) unnamed; /* the host's globals that have a name only in the copy */
};

struct scratch prepare(struct arena *arena, LLVMModuleRef host, struct request *const *requests,
                       unsigned count, bool optimize);
void scratch_dispose(struct scratch *scratch);
/* The host's original of a global of the copy, or NULL. */
LLVMValueRef scratch_original(const struct scratch *scratch, LLVMValueRef global);

/* Whether a handler inside a request may catch what the function throws. Each call in such a
 * function that may throw is an invoke. */
bool prepare_unwinds(LLVMValueRef function);
/* The functions whose addresses the host takes. */
const LLVMValueRef *prepare_pointer_targets(struct arena *arena, LLVMModuleRef module,
                                            unsigned *count);

/* Shared by the files of this stage. */
void prepare_drop_body(LLVMValueRef function);
void prepare_strip_unreached(struct scratch *scratch);
void prepare_simplify(struct scratch *scratch, bool optimize);
void prepare_simplify_function(LLVMValueRef function);
void prepare_recursions(struct scratch *scratch);
/* In instructions. Adds the calls of functions that have a body to `calls`. */
unsigned prepare_length(LLVMValueRef function, unsigned *calls);
void prepare_unwinding(struct scratch *scratch);
void prepare_canonicalize(struct scratch *scratch);
/* Gives `caller` a body that only calls `callee`, to be inlined. With a personality, the call has a
 * handler that throws again. Returns the call. */
LLVMValueRef prepare_forwarder(LLVMValueRef caller, LLVMValueRef callee, LLVMValueRef personality);

#endif
