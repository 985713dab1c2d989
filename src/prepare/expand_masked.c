/* Masked loads and stores become a branch and a scalar access for each lane. */
#include "prepare/expand.h"

/* Moves all that precedes the instruction to a new block with no terminator, and returns that.
 * Moving the front part keeps the cost linear when a block is split again further down. */
static LLVMBasicBlockRef split_in_front(struct expansion *x)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(x->instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(x->context, tail, "");
    LLVMBuilderRef mover = LLVMCreateBuilderInContext(x->context);
    /* Without its terminator the block has no successors, so their phis keep naming it. */
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(tail);
    LLVMInstructionRemoveFromParent(terminator);
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(head));
    LLVMPositionBuilderAtEnd(mover, tail);
    LLVMInsertIntoBuilder(mover, terminator);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (LLVMGetSuccessor(terminator, i) == tail)
            LLVMSetSuccessor(terminator, i, head);
    LLVMPositionBuilderAtEnd(mover, head);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(tail)) != x->instruction;) {
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(mover, first);
    }
    LLVMDisposeBuilder(mover);
    return head;
}

/* Returns the value that was loaded or stored. */
static LLVMValueRef access_lane(struct expansion *x, const struct masked_access *access,
                                LLVMValueRef address, LLVMValueRef value)
{
    LLVMValueRef made = access->store ? LLVMBuildStore(x->builder, value, address)
                                      : LLVMBuildLoad2(x->builder, LLVMTypeOf(value), address, "");
    LLVMSetAlignment(made, access->alignment);
    return access->store ? value : made;
}

static LLVMValueRef access_lane_if(struct expansion *x, const struct masked_access *access,
                                   LLVMValueRef chosen, LLVMValueRef address, LLVMValueRef value)
{
    if (LLVMIsAConstantInt(chosen))
        return LLVMIsNull(chosen) ? value : access_lane(x, access, address, value);
    LLVMBasicBlockRef head = split_in_front(x), tail = LLVMGetInstructionParent(x->instruction);
    LLVMBasicBlockRef body = LLVMInsertBasicBlockInContext(x->context, tail, "");
    LLVMPositionBuilderAtEnd(x->builder, head);
    LLVMBuildCondBr(x->builder, chosen, body, tail);
    LLVMPositionBuilderAtEnd(x->builder, body);
    LLVMValueRef accessed = access_lane(x, access, address, value);
    LLVMBuildBr(x->builder, tail);
    LLVMPositionBuilderBeforeInstrAndDbgRecords(x->builder, x->instruction);
    if (access->store)
        return value;
    LLVMValueRef phi = LLVMBuildPhi(x->builder, LLVMTypeOf(value), "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){value, accessed}, (LLVMBasicBlockRef[]){head, body}, 2);
    LLVMPositionBuilderBefore(x->builder, x->instruction);
    return phi;
}

LLVMValueRef expand_masked_access(struct expansion *x, struct masked_access access)
{
    LLVMTypeRef element = llvm_scalar_type(LLVMTypeOf(access.value));
    uint64_t bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(x->module), element);
    if (bits < 8 || bits & (bits - 1))
        return NULL;
    access.alignment = MIN(access.alignment, (unsigned)bits / 8);
    bool gathers = LLVMGetTypeKind(LLVMTypeOf(access.address)) == LLVMVectorTypeKind;
    LLVMValueRef result = access.value, place = expand_int32(x, 0);
    for (unsigned i = 0; i < llvm_lanes(LLVMTypeOf(access.mask)); i++) {
        LLVMValueRef chosen = expand_lane(x, access.mask, i);
        LLVMValueRef address =
            gathers ? expand_lane(x, access.address, i)
                    : LLVMBuildGEP2(x->builder, element, access.address, &place, 1, "");
        LLVMValueRef value =
            access_lane_if(x, &access, chosen, address, expand_lane(x, access.value, i));
        if (!access.store)
            result = expand_set_lane(x, result, i, value);
        LLVMValueRef step = access.packed ? LLVMBuildZExt(x->builder, chosen, LLVMTypeOf(place), "")
                                          : expand_int32(x, 1);
        place = LLVMBuildAdd(x->builder, place, step, "");
    }
    return access.store ? x->instruction : result;
}
