/* The shape of a function's control flow graph: which blocks can return, their order, dominators
 * and loops. A block that cannot return is doomed, and is no part of the graph. */
#ifndef ADCC_LIFT_CFG_H
#define ADCC_LIFT_CFG_H

#include "support/llvm.h"
#include "support/map.h"

typedef VEC(struct block *) block_list;

struct block {
    LLVMBasicBlockRef llvm; /* NULL for the exit, which follows every return */
    block_list predecessors, successors;
    unsigned order; /* in reverse postorder */
    unsigned forward_edges, back_edges;
    struct block *dominator;
    struct block *loop;  /* the header of the innermost loop that holds it, itself for a header */
    struct block *outer; /* for a header: that of the loop around its own */
};

struct cfg {
    block_list blocks; /* in reverse postorder; empty if the entry is doomed */
    struct block *exit;
    struct map by_llvm;
    bool irreducible;
};

/* If `unwinds`, a resume counts as a return. */
struct cfg *cfg_build(struct arena *arena, LLVMValueRef function, bool unwinds);
/* NULL for a doomed block. */
struct block *cfg_block(const struct cfg *cfg, LLVMBasicBlockRef llvm);
bool cfg_loop_holds(const struct block *header, const struct block *block);

#endif
