/* Calls, and the aggregates that exist only where LLVM's interfaces need them. */
#include "emit/emitter.h"

#include "ir/build.h"

LLVMValueRef *emitted_all(struct emitter *e, const value_list *values)
{
    LLVMValueRef *all = NEW_ARRAY(e->p->arena, LLVMValueRef, values->count + 1);
    EACH(i, *values)
        all[i] = emitted(e, values->at[i]);
    return all;
}

LLVMValueRef emit_assemble(struct emitter *e, LLVMTypeRef type, LLVMValueRef **leaves)
{
    if (!llvm_is_aggregate(type))
        return *(*leaves)++;
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < llvm_member_count(type); i++)
        whole = LLVMBuildInsertValue(e->builder, whole,
                                     emit_assemble(e, llvm_member_type(type, i), leaves), i, "");
    return whole;
}

void emit_disassemble(struct emitter *e, LLVMValueRef value, llvm_list *leaves)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!llvm_is_aggregate(type) && !llvm_is_void(type))
        PUSH(e->p->arena, *leaves, value);
    for (unsigned i = 0; llvm_is_aggregate(type) && i < llvm_member_count(type); i++)
        emit_disassemble(e, LLVMBuildExtractValue(e->builder, value, i, ""), leaves);
}

LLVMValueRef emit_runtime(struct emitter *e, const char *name, LLVMValueRef *arguments)
{
    LLVMValueRef function = runtime_function(e->p, name);
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(function), function, arguments,
                          LLVMCountParams(function), "");
}

struct call {
    LLVMTypeRef type;
    LLVMValueRef callee, *arguments;
    unsigned count;
    LLVMValueRef original; /* the call whose attributes it has */
};

static struct call describe(struct emitter *e, const struct op *op)
{
    LLVMValueRef *leaves = emitted_all(e, &op->in);
    if (op->callee && op->callee->active) {
        LLVMValueRef callee = e->functions[op->callee->id];
        leaves[op->in.count] = LLVMGetLastParam(e->llvm);
        return (struct call){LLVMGlobalGetValueType(callee), callee, leaves, op->in.count + 1,
                             NULL};
    }
    if (!op->verbatim)
        return (struct call){LLVMGlobalGetValueType(op->target), op->target, leaves, op->in.count,
                             NULL};
    struct call call = {LLVMGetCalledFunctionType(op->source),
                        op->target ? op->target : leaves[op->in.count - 1], NULL,
                        LLVMGetNumArgOperands(op->source), op->source};
    call.arguments = NEW_ARRAY(e->p->arena, LLVMValueRef, call.count);
    for (unsigned i = 0; i < call.count; i++)
        call.arguments[i] = emit_assemble(e, LLVMTypeOf(LLVMGetOperand(op->source, i)), &leaves);
    return call;
}

static void copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetCallSiteAttributeCount(from, index);
    LLVMAttributeRef attributes[count + 1];
    LLVMGetCallSiteAttributes(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddCallSiteAttribute(to, index, attributes[i]);
}

static void imitate(struct call call, LLVMValueRef result)
{
    if (!call.original)
        return;
    LLVMSetInstructionCallConv(result, LLVMGetInstructionCallConv(call.original));
    copy_attributes(call.original, result, LLVMAttributeFunctionIndex);
    for (unsigned i = 0; i <= call.count; i++)
        copy_attributes(call.original, result, i);
    if (LLVMCanValueUseFastMathFlags(result) && LLVMCanValueUseFastMathFlags(call.original))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(call.original));
}

/* Joins the two ways out of an invoke. The three values that tell them apart follow the results of
 * the primal, and precede their shadows. */
static llvm_list join_ways(struct emitter *e, const struct op *op, llvm_list results,
                           LLVMBasicBlockRef pad)
{
    struct program *p = e->p;
    LLVMBasicBlockRef from[] = {LLVMGetInsertBlock(e->builder), pad}, after = emit_block(e);
    LLVMBuildBr(e->builder, after);
    LLVMPositionBuilderAtEnd(e->builder, pad);
    LLVMValueRef landing = LLVMGetFirstInstruction(op->exit);
    while (!LLVMIsALandingPadInst(landing))
        landing = LLVMGetNextInstruction(landing);
    llvm_list caught = {0}, joined = {0};
    PUSH(p->arena, caught, LLVMConstAllOnes(p->i1));
    emit_disassemble(e, emit_clone(e, landing), &caught);
    LLVMBuildBr(e->builder, after);
    LLVMPositionBuilderAtEnd(e->builder, after);
    unsigned primal = ir_leaf_count(LLVMTypeOf(op->source));
    EACH(i, op->out) {
        LLVMValueRef zero = LLVMConstNull(op->out.at[i]->type), incoming[] = {zero, zero};
        if (i >= primal && i < primal + 3)
            incoming[1] = caught.at[i - primal];
        else
            incoming[0] = results.at[i < primal ? i : i - 3];
        PUSH(p->arena, joined, LLVMBuildPhi(e->builder, op->out.at[i]->type, ""));
        LLVMAddIncoming(LAST(joined), incoming, from, 2);
    }
    return joined;
}

void emit_call(struct emitter *e, const struct op *op)
{
    if (op->forks) {
        emit_fork(e, op);
        return;
    }
    struct call call = describe(e, op);
    LLVMBasicBlockRef pad = !op->exit     ? NULL
                            : op->catches ? emit_block(e)
                                          : emit_doomed_edge(e, op->exit);
    LLVMValueRef result;
    if (pad) {
        LLVMBasicBlockRef next = emit_block(e);
        result = LLVMBuildInvoke2(e->builder, call.type, call.callee, call.arguments, call.count,
                                  next, pad, "");
        LLVMPositionBuilderAtEnd(e->builder, next);
    } else {
        result = LLVMBuildCall2(e->builder, call.type, call.callee, call.arguments, call.count, "");
    }
    imitate(call, result);
    llvm_list results = {0};
    emit_disassemble(e, result, &results);
    if (op->catches)
        results = join_ways(e, op, results, pad);
    EACH(i, op->out)
        e->values[op->out.at[i]->id] = results.at[i];
}
