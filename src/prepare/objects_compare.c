/* A fresh object differs from every pointer that existed before it. What it holds has no such
 * property: a pointer loaded from it is known only if nothing can have written those bytes on any
 * path from the allocation to the load. Where one store must be the source, GVN has forwarded it.
 */
#include "prepare/objects.h"

enum { MOST_STEPS = 256, MERGE_DEPTH = 2 };

/* The pointer without its casts, or NULL if it has an offset. */
static LLVMValueRef whole(const struct object_pass *pass, LLVMValueRef pointer)
{
    struct origin origin = objects_origin(pass, pointer);
    return origin.exact && !origin.offset ? origin.base : NULL;
}

static bool is_fresh(LLVMValueRef value)
{
    return julia_allocates(julia_instruction(value));
}

static bool is_newer(const struct object_pass *pass, LLVMValueRef x, LLVMValueRef y, unsigned depth)
{
    if (!x || !y || x == y)
        return false;
    if (is_fresh(x))
        return !LLVMIsAInstruction(y) || is_fresh(y) || objects_dominates(pass, y, x);
    /* A phi may hold an object from an earlier iteration, which only arguments are older than. */
    if (!depth || !LLVMIsAPHINode(x) || LLVMIsAInstruction(y))
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(x); i++)
        if (!is_newer(pass, whole(pass, LLVMGetIncomingValue(x, i)), y, depth - 1))
            return false;
    return true;
}

static bool are_distinct(const struct object_pass *pass, LLVMValueRef x, LLVMValueRef y)
{
    return is_newer(pass, whole(pass, x), whole(pass, y), MERGE_DEPTH) ||
           is_newer(pass, whole(pass, y), whole(pass, x), MERGE_DEPTH);
}

struct search {
    const struct object_pass *pass;
    struct origin field;
    struct map seen;
    unsigned steps;
};

static bool may_write_field(const struct search *s, LLVMValueRef instruction)
{
    if (LLVMIsAStoreInst(instruction)) {
        LLVMTargetDataRef layout = LLVMGetModuleDataLayout(s->pass->module);
        struct origin to = objects_origin(s->pass, LLVMGetOperand(instruction, 1));
        int64_t bytes =
            (int64_t)LLVMStoreSizeOfType(layout, LLVMTypeOf(LLVMGetOperand(instruction, 0)));
        /* A store of the object's address lets another thread write to it. */
        if (llvm_is_aggregate(LLVMTypeOf(LLVMGetOperand(instruction, 0))) ||
            objects_origin(s->pass, LLVMGetOperand(instruction, 0)).base == s->field.base)
            return true;
        if (to.base != s->field.base)
            return !is_fresh(to.base) && !LLVMIsAAllocaInst(to.base) && !LLVMIsAArgument(to.base);
        return !to.exact || (to.offset < s->field.offset + (int64_t)LLVMPointerSize(layout) &&
                             s->field.offset < to.offset + bytes);
    }
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
           LLVMIsAFenceInst(instruction) ||
           (llvm_is_call(instruction) && !julia_instruction(instruction));
}

/* Walks backwards from `last`, along every path, as far as the allocation. */
static bool may_be_written(struct search *s, LLVMValueRef last)
{
    const struct block *block = cfg_block(s->pass->cfg, LLVMGetInstructionParent(last));
    for (LLVMValueRef at = last; at; at = LLVMGetPreviousInstruction(at)) {
        if (at == s->field.base)
            return false;
        if (!block || ++s->steps > MOST_STEPS || may_write_field(s, at))
            return true;
    }
    EACH(i, block->predecessors) {
        LLVMBasicBlockRef before = block->predecessors.at[i]->llvm;
        if (map_add(s->pass->arena, &s->seen, before) &&
            may_be_written(s, LLVMGetBasicBlockTerminator(before)))
            return true;
    }
    return false;
}

/* Whether the pointer is read from bytes that the allocator left undefined. */
static bool is_unset(const struct object_pass *pass, LLVMValueRef pointer)
{
    LLVMValueRef load = whole(pass, pointer);
    if (!LLVMIsALoadInst(load) || LLVMGetVolatile(load))
        return false;
    struct search s = {.pass = pass, .field = objects_origin(pass, LLVMGetOperand(load, 0))};
    return s.field.exact && julia_instruction(s.field.base) == JULIA_OBJECT &&
           !may_be_written(&s, load);
}

/* A fresh array may be a view of old elements. One that holds no pointer and is given to nobody
 * shares nothing. */
static bool is_isolated(LLVMValueRef pointer)
{
    EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef stored = LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : NULL;
        bool harmless = stored ? llvm_is_float(LLVMTypeOf(stored)) || LLVMIsAConstantInt(stored) ||
                                     LLVMIsAConstantPointerNull(stored) ||
                                     (stored != pointer && julia_instruction(stored) == JULIA_DATA)
                        : objects_derives(user) ? is_isolated(user)
                                                : LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) ||
                                                      julia_instruction(user);
        if (!harmless)
            return false;
    }
    return true;
}

static bool share_nothing(const struct object_pass *pass, LLVMValueRef x, LLVMValueRef y)
{
    LLVMValueRef fresh = whole(pass, x);
    return is_unset(pass, x) || (fresh && is_fresh(fresh) &&
                                 is_newer(pass, fresh, whole(pass, y), 0) && is_isolated(fresh));
}

/* The constant that the instruction comes to, or NULL. */
static LLVMValueRef fold(const struct object_pass *pass, LLVMValueRef test)
{
    bool aliases = julia_instruction(test) == JULIA_MIGHT_ALIAS;
    LLVMIntPredicate predicate = LLVMIsAICmpInst(test) ? LLVMGetICmpPredicate(test) : 0;
    if (!aliases && predicate != LLVMIntEQ && predicate != LLVMIntNE)
        return NULL;
    LLVMValueRef x = LLVMGetOperand(test, 0), y = LLVMGetOperand(test, 1);
    if (LLVMGetTypeKind(LLVMTypeOf(x)) != LLVMPointerTypeKind || x == y)
        return NULL;
    bool apart = aliases ? share_nothing(pass, x, y) || share_nothing(pass, y, x)
                         : are_distinct(pass, x, y) || is_unset(pass, x) != is_unset(pass, y);
    return apart ? LLVMConstInt(LLVMTypeOf(test), predicate == LLVMIntNE, false) : NULL;
}

bool objects_fold_comparisons(struct object_pass *pass)
{
    bool changed = false;
    EACH_BLOCK(block, pass->function)
        EACH_INSTRUCTION(test, block) {
            LLVMValueRef result = fold(pass, test);
            if (!result)
                continue;
            LLVMReplaceAllUsesWith(test, result);
            LLVMInstructionEraseFromParent(test);
            changed = true;
        }
    return changed;
}
