#include "lift/cfg.h"

struct block *cfg_block(const struct cfg *cfg, LLVMBasicBlockRef llvm)
{
    return map_get(&cfg->by_llvm, llvm);
}

static void add_edge(struct arena *arena, struct block *from, struct block *to)
{
    PUSH(arena, from->successors, to);
    PUSH(arena, to->predecessors, from);
}

static struct block *add_block(struct arena *arena, struct cfg *cfg, block_list *all,
                               LLVMBasicBlockRef llvm)
{
    struct block *block = NEW(arena, struct block);
    block->llvm = llvm;
    map_put(arena, &cfg->by_llvm, llvm, block);
    PUSH(arena, *all, block);
    return block;
}

/* Walks backwards from the returns. */
static void find_returning(struct arena *arena, struct cfg *cfg, LLVMValueRef function,
                           bool unwinds)
{
    block_list all = {0};
    EACH_BLOCK(llvm, function) {
        LLVMOpcode last = LLVMGetInstructionOpcode(LLVMGetBasicBlockTerminator(llvm));
        if (last == LLVMRet || (last == LLVMResume && unwinds))
            add_edge(arena, add_block(arena, cfg, &all, llvm), cfg->exit);
    }
    EACH(i, all)
        EACH_USE(use, LLVMBasicBlockAsValue(all.at[i]->llvm)) {
            LLVMValueRef user = LLVMIsAInstruction(LLVMGetUser(use));
            if (user && !cfg_block(cfg, LLVMGetInstructionParent(user)))
                add_block(arena, cfg, &all, LLVMGetInstructionParent(user));
        }
}

static void number(struct arena *arena, struct cfg *cfg, struct block *block)
{
    block->order = 1;
    LLVMValueRef last = block->llvm ? LLVMGetBasicBlockTerminator(block->llvm) : NULL;
    for (unsigned i = last ? LLVMGetNumSuccessors(last) : 0; i-- > 0;) {
        struct block *successor = cfg_block(cfg, LLVMGetSuccessor(last, i));
        if (successor)
            add_edge(arena, block, successor);
    }
    EACH(i, block->successors)
        if (!block->successors.at[i]->order)
            number(arena, cfg, block->successors.at[i]);
    PUSH(arena, cfg->blocks, block);
}

static struct block *common_dominator(struct block *x, struct block *y)
{
    while (x != y)
        if (x->order > y->order)
            x = x->dominator;
        else
            y = y->dominator;
    return x;
}

/* One pass is enough in a reducible graph (Hecht and Ullman, 1975). Taking the predecessors from
 * the last keeps the walks short when a long chain of blocks all leave for one. */
static void find_dominator(struct block *block)
{
    for (unsigned i = block->predecessors.count; i-- > 0;) {
        struct block *from = block->predecessors.at[i];
        if (!from->order)
            continue;
        if (from->order >= block->order) {
            block->back_edges++;
            continue;
        }
        block->forward_edges++;
        block->dominator = block->dominator ? common_dominator(block->dominator, from) : from;
    }
}

/* Inner loops are found first, and then stand for all their blocks. */
static void find_loop(struct arena *arena, struct cfg *cfg, struct block *header)
{
    block_list work = {0};
    header->loop = header;
    EACH(i, header->predecessors)
        if (header->predecessors.at[i]->order >= header->order)
            PUSH(arena, work, header->predecessors.at[i]);
    while (work.count) {
        struct block *block = POP(work);
        for (block = block->loop ? block->loop : block; block->outer;)
            block = block->outer;
        if (block == header)
            continue;
        if (block->order < header->order) {
            cfg->irreducible = true;
            return;
        }
        *(block->loop ? &block->outer : &block->loop) = header;
        EACH(i, block->predecessors)
            PUSH(arena, work, block->predecessors.at[i]);
    }
}

struct cfg *cfg_build(struct arena *arena, LLVMValueRef function, bool unwinds)
{
    struct cfg *cfg = NEW(arena, struct cfg);
    cfg->exit = NEW(arena, struct block);
    find_returning(arena, cfg, function, unwinds);
    struct block *entry = cfg_block(cfg, LLVMGetEntryBasicBlock(function));
    if (entry)
        number(arena, cfg, entry);
    struct block **blocks = cfg->blocks.at;
    for (unsigned i = 0, j = cfg->blocks.count; i < j--; i++) {
        struct block *swapped = blocks[i];
        blocks[i] = blocks[j];
        blocks[j] = swapped;
    }
    EACH(i, cfg->blocks)
        blocks[i]->order = i + 1;
    EACH(i, cfg->blocks)
        find_dominator(blocks[i]);
    for (unsigned i = cfg->blocks.count; i-- > 0 && !cfg->irreducible;)
        if (blocks[i]->back_edges)
            find_loop(arena, cfg, blocks[i]);
    return cfg;
}

bool cfg_loop_holds(const struct block *header, const struct block *block)
{
    const struct block *loop = block->loop;
    while (loop && loop->order > header->order)
        loop = loop->outer;
    return loop == header;
}
