/* Rewrites of LLVM IR that concern Julia's collected objects. See spaces/julia.h. */
#ifndef ADCC_PREPARE_OBJECTS_H
#define ADCC_PREPARE_OBJECTS_H

#include "lift/cfg.h"
#include "spaces/julia.h"

/* Puts the adcc.gc functions in the place of gc_loaded, of the allocation of a Memory, and of
 * gc_preserve regions and `jl_roots` bundles. No token is left. Runs before inlining. */
void rewrite_collector_calls(struct arena *arena, LLVMModuleRef module);
/* Folds comparisons with fresh objects, and moves objects to the stack. Runs after inlining. */
void rewrite_objects(struct arena *arena, LLVMModuleRef module, bool optimize);

/* Shared by the files of these rewrites. */
struct object_pass {
    struct arena *arena;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef function;
    const struct cfg *cfg;
};

/* These two tell whether they changed the function. */
bool objects_fold_comparisons(struct object_pass *pass);
bool objects_move_to_stack(struct object_pass *pass);
void objects_hold(struct object_pass *pass, LLVMValueRef object);
/* Whether each path to `second` passes `first`. False where that is not known. */
bool objects_dominates(const struct object_pass *pass, LLVMValueRef first, LLVMValueRef second);

/* What a pointer is computed from by casts and offsets. */
struct origin {
    LLVMValueRef base;
    int64_t offset;
    bool exact; /* the offset is a constant */
};

struct origin objects_origin(const struct object_pass *pass, LLVMValueRef pointer);
/* Whether the instruction computes a pointer into the same block as its first operand. */
bool objects_derives(LLVMValueRef value);

#endif
