/* Computed gotos become switches. A label's address becomes its number, so this holds only for a
 * function whose labels go from its own tables straight to its own jumps. */
#include "prepare/rewrite.h"
#include "support/llvm.h"
#include "support/map.h"

#include <string.h>

struct labels {
    struct arena *arena;
    LLVMValueRef function;
    struct map seen;
    VEC(LLVMValueRef) tables;
};

static bool is_own(const struct labels *l, LLVMValueRef user)
{
    return LLVMIsAInstruction(user) && llvm_function_of(user) == l->function;
}

static bool label_stays(struct labels *l, LLVMValueRef label);

static bool table_stays(struct labels *l, LLVMValueRef address)
{
    EACH_USE(use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        bool offsets = LLVMIsAGetElementPtrInst(user) || LLVMIsAConstantExpr(user);
        if (offsets ? !table_stays(l, user)
                    : !(is_own(l, user) && LLVMIsALoadInst(user) && label_stays(l, user)))
            return false;
    }
    return true;
}

static bool label_stays(struct labels *l, LLVMValueRef label)
{
    if (!map_add(l->arena, &l->seen, label))
        return true;
    if (LLVMIsAGlobalVariable(label)) {
        PUSH(l->arena, l->tables, label);
        return (LLVMGetLinkage(label) == LLVMInternalLinkage ||
                LLVMGetLinkage(label) == LLVMPrivateLinkage) &&
               table_stays(l, label);
    }
    EACH_USE(use, label) {
        LLVMValueRef user = LLVMGetUser(use);
        bool passes = LLVMIsAConstantArray(user) || LLVMIsAGlobalVariable(user) ||
                      (is_own(l, user) && (LLVMIsAPHINode(user) || LLVMIsASelectInst(user)));
        if (passes ? !label_stays(l, user) : !(is_own(l, user) && LLVMIsAIndirectBrInst(user)))
            return false;
    }
    return true;
}

/* The number of the block, which stands for its address from the first call on. */
static LLVMValueRef number_of(struct labels *l, struct map *numbers, LLVMBasicBlockRef block)
{
    if (!map_get(numbers, block)) {
        LLVMValueRef address = LLVMBlockAddress(l->function, block);
        LLVMTypeRef integer = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(address)));
        LLVMValueRef number = LLVMConstInt(integer, numbers->count + 1, false);
        LLVMReplaceAllUsesWith(address, LLVMConstIntToPtr(number, LLVMTypeOf(address)));
        map_put(l->arena, numbers, block, number);
    }
    return map_get(numbers, block);
}

/* The first destination serves as the default, so that each edge stays one edge. */
static void make_switch(struct labels *l, struct map *numbers, LLVMValueRef jump)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(jump)));
    LLVMTypeRef integer = LLVMTypeOf(number_of(l, numbers, LLVMGetSuccessor(jump, 0)));
    unsigned count = LLVMGetNumSuccessors(jump);
    LLVMPositionBuilderBefore(builder, jump);
    LLVMValueRef choice =
        LLVMBuildSwitch(builder, LLVMBuildPtrToInt(builder, LLVMGetOperand(jump, 0), integer, ""),
                        LLVMGetSuccessor(jump, 0), count);
    struct map listed = {0};
    for (unsigned i = 1; i < count; i++) {
        LLVMBasicBlockRef block = LLVMGetSuccessor(jump, i);
        LLVMValueRef unused = LLVMConstInt(integer, -(uint64_t)i, true);
        LLVMAddCase(choice,
                    map_add(l->arena, &listed, block) ? number_of(l, numbers, block) : unused,
                    block);
    }
    LLVMInstructionEraseFromParent(jump);
    LLVMDisposeBuilder(builder);
}

static void rewrite_function(struct labels *l)
{
    VEC(LLVMValueRef) jumps = {0};
    EACH_BLOCK(block, l->function)
        if (LLVMIsAIndirectBrInst(LLVMGetBasicBlockTerminator(block)))
            PUSH(l->arena, jumps, LLVMGetBasicBlockTerminator(block));
    EACH(i, jumps) {
        if (!LLVMGetNumSuccessors(jumps.at[i]))
            return;
        for (unsigned j = 0; j < LLVMGetNumSuccessors(jumps.at[i]); j++)
            if (!label_stays(l, LLVMBlockAddress(l->function, LLVMGetSuccessor(jumps.at[i], j))))
                return;
    }
    struct map numbers = {0};
    EACH(i, jumps)
        make_switch(l, &numbers, jumps.at[i]);
    /* Under a new name a table has no original, and the output gets this one. */
    EACH(i, l->tables) {
        const char *name = arena_printf(l->arena, "%s.numbered", llvm_name(l->tables.at[i]));
        LLVMSetValueName2(l->tables.at[i], name, strlen(name));
        LLVMSetGlobalConstant(l->tables.at[i], true);
    }
}

void rewrite_labels(struct arena *arena, LLVMModuleRef module)
{
    EACH_FUNCTION(function, module)
        rewrite_function(&(struct labels){.arena = arena, .function = function});
}
