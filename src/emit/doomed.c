/* Blocks from which no path returns have no derivative, and are copied as they are. They find the
 * values of the other blocks in stack slots, which LLVM turns back into registers. */
#include "emit/emitter.h"

static LLVMValueRef slot_of(struct emitter *e, LLVMValueRef source)
{
    if (!map_get(&e->kept, source))
        map_put(e->p->arena, &e->kept, source, emit_stack_slot(e, LLVMTypeOf(source)));
    return map_get(&e->kept, source);
}

void emit_keep(struct emitter *e, const struct op *op)
{
    LLVMValueRef *leaves = emitted_all(e, &op->in), slot = slot_of(e, op->source);
    LLVMBuildStore(e->builder, emit_assemble(e, LLVMTypeOf(op->source), &leaves), slot);
}

static LLVMValueRef load_kept(struct emitter *e, LLVMValueRef source, LLVMValueRef before)
{
    LLVMValueRef slot = slot_of(e, source);
    if (before)
        LLVMPositionBuilderBefore(e->builder, before);
    return LLVMBuildLoad2(e->builder, LLVMTypeOf(source), slot, "");
}

/* Operands still name the source's values until emit_doomed_blocks(). */
static LLVMBasicBlockRef copy_of(struct emitter *e, LLVMBasicBlockRef source)
{
    LLVMBasicBlockRef copy = map_get(&e->doomed, source), current = LLVMGetInsertBlock(e->builder);
    if (copy)
        return copy;
    map_put(e->p->arena, &e->doomed, source, copy = emit_block(e));
    PUSH(e->p->arena, e->unfinished, source);
    LLVMPositionBuilderAtEnd(e->builder, copy);
    EACH_INSTRUCTION(instruction, source)
        map_put(e->p->arena, &e->doomed, instruction,
                LLVMIsAPHINode(instruction) ? LLVMBuildPhi(e->builder, LLVMTypeOf(instruction), "")
                                            : emit_clone(e, instruction));
    LLVMPositionBuilderAtEnd(e->builder, current);
    return copy;
}

LLVMBasicBlockRef emit_doomed_edge(struct emitter *e, LLVMBasicBlockRef target)
{
    LLVMBasicBlockRef copy = copy_of(e, target), from = LLVMGetInsertBlock(e->builder);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(target); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        LLVMValueRef value = load_kept(e, phi, NULL);
        LLVMAddIncoming(map_get(&e->doomed, phi), &value, &from, 1);
    }
    return copy;
}

static LLVMValueRef translate(struct emitter *e, LLVMValueRef operand, LLVMValueRef user)
{
    if (LLVMValueIsBasicBlock(operand))
        return LLVMBasicBlockAsValue(map_get(&e->doomed, LLVMValueAsBasicBlock(operand)));
    if (!LLVMIsAInstruction(operand) && !LLVMIsAArgument(operand))
        return operand;
    LLVMValueRef copy = map_get(&e->doomed, operand);
    return copy ? copy : load_kept(e, operand, user);
}

static void finish(struct emitter *e, LLVMValueRef source)
{
    LLVMValueRef copy = map_get(&e->doomed, source);
    /* A variable may have moved to the tape, where it can have no such marker. */
    if (llvm_is_lifetime_marker(source)) {
        LLVMInstructionEraseFromParent(copy);
        return;
    }
    if (!LLVMIsAPHINode(source)) {
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(source); i++)
            LLVMSetOperand(copy, i, translate(e, LLVMGetOperand(source, i), copy));
        return;
    }
    for (unsigned i = 0; i < LLVMCountIncoming(source); i++) {
        LLVMBasicBlockRef from = map_get(&e->doomed, LLVMGetIncomingBlock(source, i));
        if (!from)
            continue;
        LLVMValueRef value =
            translate(e, LLVMGetIncomingValue(source, i), LLVMGetBasicBlockTerminator(from));
        LLVMAddIncoming(copy, &value, &from, 1);
    }
}

void emit_doomed_blocks(struct emitter *e)
{
    EACH(i, e->unfinished) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(e->unfinished.at[i]);
        for (unsigned j = 0; j < LLVMGetNumSuccessors(last); j++)
            copy_of(e, LLVMGetSuccessor(last, j));
    }
    EACH(i, e->unfinished)
        EACH_INSTRUCTION(instruction, e->unfinished.at[i])
            finish(e, instruction);
    e->unfinished.count = 0;
}
