/* Keeps the bodies that a request may run on its way to returning; the rest become declarations. */
#include "prepare/prepare.h"

#include "analysis/models.h"
#include "lift/cfg.h"
#include "request/marks.h"

#include <llvm-c/Comdat.h>
#include <string.h>

static const char pointer_target[] = "adcc-pointer-target";

struct reach {
    struct arena arena;
    struct map seen; /* constants, and the types of indirect calls */
    VEC(LLVMValueRef) work;
    const LLVMValueRef *targets;
    unsigned target_count;
    bool catches; /* so that code on the way to a throw may return after all */
};

static bool address_is_taken(LLVMValueRef function)
{
    EACH_USE(use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef callee = llvm_is_call(user) ? llvm_callee(user) : NULL;
        if (!callee || (callee != function && !strstr(llvm_name(callee), "__enzyme_")))
            return true;
    }
    return false;
}

const LLVMValueRef *prepare_pointer_targets(struct arena *arena, LLVMModuleRef module,
                                            unsigned *count)
{
    VEC(LLVMValueRef) targets = {0};
    EACH_FUNCTION(function, module)
        if (mark_of(function, pointer_target))
            PUSH(arena, targets, function);
    *count = targets.count;
    return targets.at;
}

static void reach_constant(struct reach *r, LLVMValueRef value)
{
    if (!value || !LLVMIsAConstant(value) || !map_add(&r->arena, &r->seen, value))
        return;
    if (LLVMIsAFunction(value)) {
        PUSH(&r->arena, r->work, value);
        return;
    }
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        reach_constant(r, LLVMGetOperand(value, (unsigned)i));
}

static void reach_instruction(struct reach *r, LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        reach_constant(r, LLVMGetOperand(instruction, (unsigned)i));
    if (!llvm_is_call(instruction) || llvm_callee(instruction))
        return;
    LLVMTypeRef type = LLVMGetCalledFunctionType(instruction);
    if (map_add(&r->arena, &r->seen, type))
        for (unsigned i = 0; i < r->target_count; i++)
            if (LLVMGlobalGetValueType(r->targets[i]) == type)
                reach_constant(r, r->targets[i]);
}

static bool keeps_body(const struct reach *r, LLVMValueRef function)
{
    return map_get(&r->seen, function) && !model_find(function);
}

static void reach_body(struct reach *r, LLVMValueRef function)
{
    if (LLVMIsDeclaration(function) || !keeps_body(r, function))
        return;
    const struct cfg *cfg = cfg_build(&r->arena, function, true);
    EACH_BLOCK(block, function)
        if (r->catches || cfg_block(cfg, block))
            EACH_INSTRUCTION(instruction, block)
                reach_instruction(r, instruction);
}

static bool has_handler(struct reach *r, LLVMValueRef function)
{
    if (LLVMIsDeclaration(function) || !LLVMHasPersonalityFn(function))
        return false;
    const struct cfg *cfg = cfg_build(&r->arena, function, false);
    EACH_BLOCK(block, function) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAInvokeInst(last) && cfg_block(cfg, LLVMGetUnwindDest(last)))
            return true;
    }
    return false;
}

void prepare_drop_body(LLVMValueRef function)
{
    LLVMValueRef bin =
        LLVMAddFunction(LLVMGetGlobalParent(function), "", LLVMGlobalGetValueType(function));
    llvm_move_body(function, bin);
    LLVMDeleteFunction(bin);
    LLVMSetPersonalityFn(function, NULL);
    LLVMGlobalClearMetadata(function);
}

void prepare_strip_unreached(struct scratch *s)
{
    struct reach r = {0};
    EACH_FUNCTION(function, s->module)
        if (address_is_taken(function))
            mark_set(function, pointer_target, "");
    r.targets = prepare_pointer_targets(&r.arena, s->module, &r.target_count);
    struct map entries = {0};
    EACH(i, s->entries) {
        reach_constant(&r, s->entries.at[i]);
        map_add(&r.arena, &entries, s->entries.at[i]);
    }
    EACH(i, r.work)
        reach_body(&r, r.work.at[i]);
    EACH(i, r.work)
        r.catches = r.catches || has_handler(&r, r.work.at[i]);
    for (unsigned i = 0; r.catches && i < r.work.count; i++)
        reach_body(&r, r.work.at[i]);

    /* The inliner takes in an internal function that has one caller, whatever its size. */
    EACH_FUNCTION(function, s->module) {
        if (LLVMIsDeclaration(function))
            continue;
        bool kept = keeps_body(&r, function);
        bool hidden = kept && !map_get(&entries, function) && !mark_of(function, pointer_target);
        if (!kept)
            prepare_drop_body(function);
        LLVMSetComdat(function, NULL);
        LLVMSetVisibility(function, LLVMDefaultVisibility);
        LLVMSetLinkage(function, hidden ? LLVMInternalLinkage : LLVMExternalLinkage);
    }
    arena_release(&r.arena);
}
