/* Parallel regions. The operands go into a record on the stack, from which a function of each
 * thread's takes them; the adjoints that the threads yield are summed in the same record. */
#include "emit/emitter.h"

#include "ir/build.h"

/* The parameters of that function; see runtime/team.c. */
enum { BODY_RECORD, BODY_THREAD, BODY_NUMBER, BODY_FRAME, BODY_TAPE, BODY_PARAMS };

static LLVMTypeRef record_type(struct emitter *e, const struct op *op)
{
    LLVMTypeRef members[op->in.count + op->out.count];
    EACH(i, op->in)
        members[i] = op->in.at[i]->type;
    EACH(i, op->out)
        members[op->in.count + i] = op->out.at[i]->type;
    return LLVMStructTypeInContext(e->p->context, members, op->in.count + op->out.count, false);
}

/* The parameter of the thread's function that stands for an operand, or BODY_RECORD. */
static unsigned supplier(const struct op *op, unsigned operand)
{
    if (op->callee->frame && op->callee->frame->position == operand)
        return BODY_FRAME;
    return operand < 2 && !op->callee->forward ? BODY_THREAD + operand : BODY_RECORD;
}

static void sum_results(struct emitter *e, const struct op *op, LLVMValueRef record,
                        LLVMValueRef results)
{
    LLVMBuilderRef b = e->builder;
    emit_runtime(e, "adcc_team_begin_atomic", NULL);
    EACH(i, op->out) {
        LLVMValueRef sum = LLVMBuildStructGEP2(b, record_type(e, op), record, op->in.count + i, "");
        LLVMValueRef old = LLVMBuildLoad2(b, op->out.at[i]->type, sum, "");
        LLVMBuildStore(b, LLVMBuildFAdd(b, old, LLVMBuildExtractValue(b, results, i, ""), ""), sum);
    }
    emit_runtime(e, "adcc_team_end_atomic", NULL);
}

static LLVMValueRef define_body(struct emitter *e, const struct op *op)
{
    struct program *p = e->p;
    LLVMBuilderRef b = e->builder;
    LLVMValueRef callee = e->functions[op->callee->id], arguments[op->in.count + 1];
    LLVMTypeRef params[BODY_PARAMS] = {p->ptr, p->ptr, p->ptr, p->ptr, p->ptr};
    LLVMValueRef body = LLVMAddFunction(
        p->module, arena_printf(p->arena, "%s.thread", llvm_name(callee)),
        LLVMFunctionType(LLVMVoidTypeInContext(p->context), params, BODY_PARAMS, false));
    LLVMSetLinkage(body, LLVMInternalLinkage);
    llvm_copy_target(callee, body);
    LLVMBasicBlockRef caller = LLVMGetInsertBlock(b);
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(p->context, body, ""));
    LLVMValueRef record = LLVMGetParam(body, BODY_RECORD);
    EACH(i, op->in)
        arguments[i] =
            supplier(op, i) != BODY_RECORD
                ? LLVMGetParam(body, supplier(op, i))
                : LLVMBuildLoad2(b, op->in.at[i]->type,
                                 LLVMBuildStructGEP2(b, record_type(e, op), record, i, ""), "");
    arguments[op->in.count] = LLVMGetParam(body, BODY_TAPE);
    LLVMValueRef results =
        LLVMBuildCall2(b, LLVMGlobalGetValueType(callee), callee, arguments, op->in.count + 1, "");
    if (op->out.count)
        sum_results(e, op, record, results);
    LLVMBuildRetVoid(b);
    LLVMPositionBuilderAtEnd(b, caller);
    return body;
}

static LLVMValueRef condition_of(struct emitter *e, const struct op *op)
{
    const struct value *condition = op->in.at[FORK_CONDITION];
    return condition->type == e->p->i32 ? emitted(e, condition) : LLVMConstAllOnes(e->p->i32);
}

/* The call as it was, around the original of its body. */
static void emit_inactive(struct emitter *e, const struct op *op)
{
    LLVMValueRef call = emit_clone(e, op->source);
    unsigned first = 3;
    if (op->in.at[FORK_CONDITION]->type == e->p->i32)
        LLVMSetOperand(call, first++, condition_of(e, op));
    for (unsigned i = 2; i < op->in.count; i++)
        LLVMSetOperand(call, first + i - 2, emitted(e, op->in.at[i]));
}

void emit_fork(struct emitter *e, const struct op *op)
{
    const struct function *callee = op->callee;
    if (!callee->active) {
        emit_inactive(e, op);
        return;
    }
    LLVMBuilderRef b = e->builder;
    LLVMTypeRef type = record_type(e, op);
    LLVMValueRef record = emit_stack_slot(e, type), whole = LLVMConstNull(type);
    EACH(i, op->in)
        if (supplier(op, i) == BODY_RECORD)
            whole = LLVMBuildInsertValue(b, whole, emitted(e, op->in.at[i]), i, "");
    LLVMBuildStore(b, whole, record);
    LLVMValueRef arguments[] = {
        LLVMGetLastParam(e->llvm),
        define_body(e, op),
        record,
        callee->frame ? emitted(e, op->in.at[callee->frame->position]) : LLVMConstNull(e->p->ptr),
        LLVMConstInt(e->p->i64, callee->frame_bytes, false),
        callee->forward ? NULL : condition_of(e, op),
    };
    e->uses_tape = true;
    emit_runtime(e, callee->forward ? "adcc_team_fork_reverse" : "adcc_team_fork", arguments);
    EACH(i, op->out)
        e->values[op->out.at[i]->id] = LLVMBuildLoad2(
            b, op->out.at[i]->type, LLVMBuildStructGEP2(b, type, record, op->in.count + i, ""), "");
}
