/* What the expansions of intrinsics and inline assembly are built with. */
#ifndef ADCC_PREPARE_EXPAND_H
#define ADCC_PREPARE_EXPAND_H

#include "support/llvm.h"
#include "support/names.h"

/* An instruction to replace. The builder stands in front of it. */
struct expansion {
    struct arena *arena;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMValueRef instruction;
    LLVMTypeRef type; /* of the instruction */
    int variant;      /* from the rule */
};

/* `expand` returns the replacement, or the instruction itself if it has no value and is to go.
 * It returns NULL to keep the instruction. */
struct expansion_rule {
    const char *names;
    LLVMValueRef (*expand)(struct expansion *x);
    int variant;
};

/* Rules by the intrinsic's name after `llvm.x86.`. */
const struct names *expand_x86_rules(struct arena *arena);
LLVMValueRef expand_inline_asm(struct expansion *x);

LLVMValueRef expand_operand(const struct expansion *x, unsigned index);
LLVMValueRef expand_int32(const struct expansion *x, int64_t value);
/* A scalar stands for itself in every lane. */
LLVMValueRef expand_lane(struct expansion *x, LLVMValueRef vector, unsigned lane);
LLVMValueRef expand_set_lane(struct expansion *x, LLVMValueRef vector, unsigned lane,
                             LLVMValueRef value);
LLVMValueRef expand_splat(struct expansion *x, LLVMValueRef scalar, LLVMTypeRef shape);
/* Lane `picks[i]` of `a` followed by `b`, for each i below `count`. `b` may be NULL. */
LLVMValueRef expand_shuffle(struct expansion *x, LLVMValueRef a, LLVMValueRef b,
                            const unsigned *picks, unsigned count);
/* `count` lanes, from `first` in steps of `step`. */
LLVMValueRef expand_slice(struct expansion *x, LLVMValueRef a, LLVMValueRef b, unsigned first,
                          int step, unsigned count);
/* Lane `first + index` of the vector, for an index below `count` that only the run knows. */
LLVMValueRef expand_pick(struct expansion *x, LLVMValueRef vector, LLVMValueRef index,
                         unsigned first, unsigned count);

/* Gives a new instruction the fast-math flags of the one being replaced. */
LLVMValueRef expand_flagged(struct expansion *x, LLVMValueRef value);
/* Calls an intrinsic whose only overloaded type is that of its first argument. */
LLVMValueRef expand_call(struct expansion *x, const char *name, LLVMValueRef *arguments,
                         unsigned count);
LLVMValueRef expand_call_overloaded(struct expansion *x, const char *name, LLVMTypeRef *types,
                                    unsigned type_count, LLVMValueRef *arguments, unsigned count);
/* a < b ? a : b, or with >. Ties and NaNs give b, as they do on x86. */
LLVMValueRef expand_extreme(struct expansion *x, LLVMRealPredicate keeps_first, LLVMValueRef a,
                            LLVMValueRef b);

/* Whether adcc_detach and adcc_attach exist for the lanes of this type. */
bool expand_can_detach(LLVMTypeRef type);
/* Repeats the call being replaced, with no derivative in its floating-point operands. */
LLVMValueRef expand_detached_call(struct expansion *x);
LLVMValueRef expand_attach(struct expansion *x, LLVMValueRef value, LLVMValueRef like);

/* An access to the lanes of a vector that leaves the memory of the others untouched. */
struct masked_access {
    LLVMValueRef address; /* of the first lane, or a vector of addresses */
    LLVMValueRef mask;    /* a vector of i1, perhaps shorter than `value` */
    LLVMValueRef value;   /* what is stored, or what the lanes that are not loaded get */
    unsigned alignment;
    bool store;
    bool packed; /* only the chosen lanes have a place in memory */
};

/* Returns what an expansion of the access returns. */
LLVMValueRef expand_masked_access(struct expansion *x, struct masked_access access);

#endif
