/* What the code that turns marker calls and --function into requests has in common. */
#ifndef ADCC_REQUEST_FRONT_H
#define ADCC_REQUEST_FRONT_H

#include "differentiate.h"
#include "support/llvm.h"

typedef VEC(LLVMValueRef) value_list;

enum { MOST_LANES = 1024 };

struct front {
    struct arena *arena;
    struct diag *diag;
    const struct settings *settings;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    VEC(struct request *) batch; /* asked for, and not yet answered */
    VEC(struct request *) answered;
};

/* Adds the request to the batch, naming it, unless an equivalent one is there; returns whichever
 * the batch holds. Equivalent requests keep only the promises that all of them make. */
struct request *front_ask(struct front *front, const struct request *wanted);
/* Differentiates the batch and empties it. */
void front_answer(struct front *front);

/* Reports, at `where`, why a function cannot be the subject of a request. */
bool is_differentiable(struct front *front, LLVMValueRef function, LLVMValueRef where);
/* What an argument or a result is when nothing says otherwise. */
enum activity default_activity(LLVMTypeRef type, enum mode mode);
/* The type of a derivative that has that many lanes. */
LLVMTypeRef in_lanes(LLVMTypeRef type, unsigned width);
LLVMTypeRef result_type(LLVMValueRef function);
/* The type that a function or call returns through its first parameter, or NULL. */
LLVMTypeRef sret_type(LLVMValueRef holder);
/* The type that a parameter or argument is a copy of, or NULL. */
LLVMTypeRef byval_type(LLVMValueRef holder, unsigned index);
const char *type_name(struct arena *arena, LLVMTypeRef type);

#endif
