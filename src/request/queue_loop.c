/* The calls write only floats, so the loop may read integers and pointers. */
#include "request/queue_loop.h"

#include "analysis/tbaa.h"
#include "lift/cfg.h"

enum { MOST_BLOCKS = 16 };

static bool is_indifferent(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        return !LLVMGetVolatile(instruction) && !LLVMGetOrdering(instruction) &&
               tbaa_declared_kind(instruction) & (KIND_INTEGER | KIND_POINTER);
    case LLVMCall:
        return llvm_attribute(instruction, LLVMAttributeFunctionIndex, "speculatable");
    case LLVMBr:
    case LLVMSwitch:
    case LLVMPHI:
    case LLVMSelect:
    case LLVMICmp:
    case LLVMFreeze:
    case LLVMGetElementPtr:
        return true;
    default:
        return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction);
    }
}

struct search {
    struct arena *arena;
    const struct cfg *cfg;
    const struct block *header;
    LLVMValueRef call;
    struct map seen;
    unsigned blocks;
};

static bool visit(struct search *s, LLVMBasicBlockRef llvm, struct caller_loop *loop)
{
    const struct block *block = cfg_block(s->cfg, llvm);
    if (!map_add(s->arena, &s->seen, llvm))
        return true;
    if (!block || !cfg_loop_holds(s->header, block)) {
        PUSH(s->arena, loop->exits, llvm);
        return true;
    }
    map_add(s->arena, &loop->inside, llvm);
    EACH_INSTRUCTION(instruction, llvm)
        if (instruction != s->call && !is_indifferent(instruction))
            return false;
    LLVMValueRef last = LLVMGetBasicBlockTerminator(llvm);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
        if (++s->blocks > 2 * MOST_BLOCKS || !visit(s, LLVMGetSuccessor(last, i), loop))
            return false;
    return true;
}

bool queue_find_loop(struct arena *arena, struct map *graphs, LLVMValueRef call,
                     struct caller_loop *loop)
{
    LLVMValueRef function = llvm_function_of(call);
    if (!map_get(graphs, function))
        map_put(arena, graphs, function, cfg_build(arena, function, true));
    struct search s = {.arena = arena, .cfg = map_get(graphs, function), .call = call};
    const struct block *block = cfg_block(s.cfg, LLVMGetInstructionParent(call));
    s.header = block && !s.cfg->irreducible ? block->loop : NULL;
    return s.header && visit(&s, s.header->llvm, loop);
}
