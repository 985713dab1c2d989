/* What the rewrites of composite entry points share. */
#ifndef ADCC_COMPOSITE_REWRITER_H
#define ADCC_COMPOSITE_REWRITER_H

#include "request/fit.h"
#include "request/vocabulary.h"

/* A call that is being replaced by one of a new function, in whose body the builder is. */
struct rewriter {
    struct front *front;
    LLVMValueRef call;
    enum entry entry;
    LLVMValueRef primal;
    const char *name; /* the primal's */
    LLVMValueRef function;
    unsigned next; /* the first operand that is still to be read */
};

#define REJECT(r, ...) (diag_report((r)->front->diag, DIAG_ERROR, (r)->call, __VA_ARGS__), false)

/* Whether the next operand is the marker with that name; if so, it is read. */
bool rewriter_accept(struct rewriter *r, const char *marker);
/* The next operand as the new function sees it, converted; NULL after reporting why not. */
LLVMValueRef rewriter_take(struct rewriter *r, LLVMTypeRef type, const char *role);
bool rewriter_take_constant(struct rewriter *r, const char *role, uint64_t *number);
/* The same for the argument of the primal's parameter. */
LLVMValueRef rewriter_take_argument(struct rewriter *r, unsigned index);

/* An internal function, compiled like `model`, whose name starts with that of `model`. */
LLVMValueRef add_companion(struct front *front, LLVMValueRef model, const char *suffix,
                           LLVMTypeRef result, value_list like);
void push_marker(struct front *front, value_list *operands, const char *name);
LLVMValueRef build_marker_call(struct front *front, enum entry entry, LLVMTypeRef result,
                               value_list operands);

/* batch.c, record.c and drivers.c. Each builds the whole body. */
bool rewrite_batch(struct rewriter *r);
bool rewrite_virtualreverse(struct rewriter *r);
bool rewrite_driver(struct rewriter *r);

/* A Jacobian, a Hessian or its product with `direction`, written to `result`. */
struct driver {
    enum entry entry;
    LLVMValueRef primal;
    LLVMTypeRef element;
    value_list arguments;
    unsigned input, output;       /* among the arguments; only a Jacobian has an output */
    LLVMValueRef inputs, outputs; /* their lengths, as i64 */
    LLVMValueRef direction, result;
};

void build_driver(struct front *front, const struct driver *driver);

#endif
