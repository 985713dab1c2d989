/* Moving one object to the stack turns the references in it into registers, which may show that
 * the objects they lead to do not escape either. So the rewrites take a few rounds. */
#include "prepare/objects.h"

#include "spaces/spaces.h"

enum { ROUNDS = 4 };

bool objects_derives(LLVMValueRef value)
{
    enum julia_call call = julia_instruction(value);
    return LLVMIsAGetElementPtrInst(value) || LLVMIsAAddrSpaceCastInst(value) ||
           (LLVMIsABitCastInst(value) && llvm_is_pointer(LLVMTypeOf(value))) ||
           call == JULIA_ADDRESS || call == JULIA_LOADED;
}

struct origin objects_origin(const struct object_pass *pass, LLVMValueRef pointer)
{
    struct origin origin = {pointer, 0, true};
    for (; objects_derives(origin.base); origin.base = LLVMGetOperand(origin.base, 0)) {
        if (!LLVMIsAGetElementPtrInst(origin.base))
            continue;
        for (int i = 1; i < LLVMGetNumOperands(origin.base); i++)
            origin.exact &= LLVMIsAConstantInt(LLVMGetOperand(origin.base, (unsigned)i)) != NULL;
        origin.offset += llvm_constant_offset(LLVMGetModuleDataLayout(pass->module), origin.base);
    }
    return origin;
}

bool objects_dominates(const struct object_pass *pass, LLVMValueRef first, LLVMValueRef second)
{
    const struct block *above = cfg_block(pass->cfg, LLVMGetInstructionParent(first));
    const struct block *below = cfg_block(pass->cfg, LLVMGetInstructionParent(second));
    if (!above || !below || pass->cfg->irreducible)
        return false;
    if (above == below) {
        while (first && first != second)
            first = LLVMGetNextInstruction(first);
        return first;
    }
    while (below->order > above->order)
        below = below->dominator;
    return below == above;
}

/* Julia does not look for references in a stack slot whose type shows none. */
static void hold_stored_references(struct object_pass *pass)
{
    EACH_BLOCK(block, pass->function)
        EACH_INSTRUCTION(store, block) {
            LLVMValueRef value = LLVMIsAStoreInst(store) ? LLVMGetOperand(store, 0) : NULL;
            if (!value || LLVMIsAConstant(value) || space_of(LLVMTypeOf(value)) != SPACE_TRACKED)
                continue;
            LLVMValueRef slot = objects_origin(pass, LLVMGetOperand(store, 1)).base;
            if (!LLVMIsAAllocaInst(slot) || julia_holds_reference(LLVMGetAllocatedType(slot)))
                continue;
            LLVMPositionBuilderBefore(pass->builder, store);
            objects_hold(pass, value);
        }
}

static void rewrite_function(struct object_pass *pass, bool optimize)
{
    for (int round = 0; round < ROUNDS; round++) {
        pass->cfg = cfg_build(pass->arena, pass->function, true);
        bool folded = objects_fold_comparisons(pass);
        if (!objects_move_to_stack(pass) && !folded)
            break;
        llvm_run_function_passes(pass->function,
                                 optimize ? "sroa<preserve-cfg>,gvn<no-pre;no-load-pre>,"
                                            "instcombine<no-verify-fixpoint>,adce,simplifycfg"
                                          : "sroa<preserve-cfg>,simplifycfg");
    }
    hold_stored_references(pass);
}

void rewrite_objects(struct arena *arena, LLVMModuleRef module, bool optimize)
{
    if (spaces_platform(module) != PLATFORM_JULIA)
        return;
    struct object_pass pass = {.arena = arena,
                               .module = module,
                               .builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module))};
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        pass.function = function;
        rewrite_function(&pass, optimize);
        /* Julia throws by longjmp, and finds no roots around an invoke. */
        if (!LLVMHasPersonalityFn(function))
            llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    }
    LLVMDisposeBuilder(pass.builder);
}
