/* Functions and their regions. The results of ifs and loops become phis. */
#include "emit/emitter.h"

#include "support/debuginfo.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

/* Operations. Copying a longer entry into its wrapper takes time and gains nothing. */
enum { MOST_INLINED = 20000 };

static void emit_region(struct emitter *e, const struct region *region);

LLVMValueRef emitted(struct emitter *e, const struct value *value)
{
    if (value->constant)
        return value->constant;
    e->uses_tape |= value == e->function->tape;
    assert(e->values[value->id] && value->region->function == e->function);
    return e->values[value->id];
}

LLVMBasicBlockRef emit_block(struct emitter *e)
{
    return LLVMAppendBasicBlockInContext(e->p->context, e->llvm, "");
}

LLVMValueRef emit_stack_slot(struct emitter *e, LLVMTypeRef type)
{
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->builder);
    LLVMPositionBuilderBefore(e->builder,
                              LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(e->llvm)));
    LLVMValueRef slot = LLVMBuildAlloca(e->builder, type, "");
    LLVMPositionBuilderAtEnd(e->builder, current);
    return slot;
}

static void emit_if(struct emitter *e, const struct op *op)
{
    LLVMBasicBlockRef starts[] = {emit_block(e), emit_block(e)}, ends[2];
    LLVMBuildCondBr(e->builder, emitted(e, op->in.at[0]), starts[0], starts[1]);
    for (unsigned i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(e->builder, starts[i]);
        emit_region(e, op->arm[i]);
        ends[i] = LLVMGetInsertBlock(e->builder);
    }
    LLVMBasicBlockRef after = emit_block(e);
    for (unsigned i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(e->builder, ends[i]);
        LLVMBuildBr(e->builder, after);
    }
    LLVMPositionBuilderAtEnd(e->builder, after);
    EACH(i, op->out) {
        LLVMValueRef incoming[] = {emitted(e, op->arm[0]->yields.at[i]),
                                   emitted(e, op->arm[1]->yields.at[i])};
        e->values[op->out.at[i]->id] = LLVMBuildPhi(e->builder, op->out.at[i]->type, "");
        LLVMAddIncoming(e->values[op->out.at[i]->id], incoming, ends, 2);
    }
}

/* A loop's hints are in a node that names itself first. */
static void keep_rolled(struct emitter *e, LLVMValueRef latch)
{
    static const char unroll[] = "llvm.loop.unroll.disable",
                      vectorized[] = "llvm.loop.isvectorized";
    LLVMContextRef context = e->p->context;
    LLVMMetadataRef first = LLVMMDStringInContext2(context, unroll, sizeof unroll - 1);
    LLVMMetadataRef second[] = {LLVMMDStringInContext2(context, vectorized, sizeof vectorized - 1),
                                LLVMValueAsMetadata(LLVMConstInt(e->p->i32, 1, false))};
    LLVMMetadataRef hints[] = {LLVMTemporaryMDNode(context, NULL, 0),
                               LLVMMDNodeInContext2(context, &first, 1),
                               LLVMMDNodeInContext2(context, second, 2)};
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, hints, COUNT(hints));
    LLVMMetadataReplaceAllUsesWith(hints[0], node);
    LLVMSetMetadata(latch, llvm_metadata_kind(latch, "llvm.loop"),
                    LLVMMetadataAsValue(context, node));
}

static void emit_loop(struct emitter *e, const struct op *op)
{
    const struct region *body = op->arm[0];
    LLVMBasicBlockRef before = LLVMGetInsertBlock(e->builder), header = emit_block(e);
    LLVMBuildBr(e->builder, header);
    LLVMPositionBuilderAtEnd(e->builder, header);
    EACH(i, body->params)
        e->values[body->params.at[i]->id] = LLVMBuildPhi(e->builder, body->params.at[i]->type, "");
    emit_region(e, body);
    LLVMValueRef trips = LLVMBuildNUWAdd(e->builder, emitted(e, body->params.at[0]),
                                         LLVMConstInt(e->p->i64, 1, false), "");
    LLVMSetNSW(trips, true);
    LLVMValueRef again =
        op->counted ? LLVMBuildICmp(e->builder, LLVMIntNE, trips, emitted(e, op->in.at[0]), "")
                    : emitted(e, body->yields.at[0]);
    LLVMBasicBlockRef from[] = {before, LLVMGetInsertBlock(e->builder)}, after = emit_block(e);
    LLVMValueRef latch = LLVMBuildCondBr(e->builder, again, header, after);
    if (op->remainder == REMAINDER_SHORT || loop_is_vectorised(e->p->arena, op->source))
        keep_rolled(e, latch);
    EACH(i, body->params) {
        LLVMValueRef incoming[] = {i ? emitted(e, op->in.at[i]) : LLVMConstNull(e->p->i64),
                                   i ? emitted(e, body->yields.at[i]) : trips};
        LLVMAddIncoming(emitted(e, body->params.at[i]), incoming, from, 2);
        e->values[op->out.at[i]->id] = incoming[1];
    }
    LLVMPositionBuilderAtEnd(e->builder, after);
}

static void emit_abandon(struct emitter *e, const struct op *op)
{
    LLVMBasicBlockRef away = op->exit ? emit_doomed_edge(e, op->exit) : emit_block(e),
                      next = emit_block(e);
    LLVMBuildCondBr(e->builder, emitted(e, op->in.at[0]), away, next);
    if (!op->exit) {
        LLVMPositionBuilderAtEnd(e->builder, away);
        LLVMValueRef message = LLVMBuildGlobalString(
            e->builder, op->message, arena_printf(e->p->arena, "%s.message", llvm_name(e->llvm)));
        emit_runtime(e, "adcc_stop", &message);
        LLVMBuildUnreachable(e->builder);
    }
    LLVMPositionBuilderAtEnd(e->builder, next);
}

static void emit_region(struct emitter *e, const struct region *region)
{
    EACH_OP(op, region) {
        if (op->code == OP_IF)
            emit_if(e, op);
        else if (op->code == OP_LOOP)
            emit_loop(e, op);
        else if (op->code == OP_ABANDON)
            emit_abandon(e, op);
        else if (op->code == OP_KEEP)
            emit_keep(e, op);
        else if (op->code == LLVMCall)
            emit_call(e, op);
        else
            emit_operation(e, op);
    }
}

/* Whether the yield is one of the three that say what the function throws. */
static bool is_thrown(const struct function *f, unsigned yield)
{
    return f->unwinds && yield < f->primal_yields && yield + 3 >= f->primal_yields;
}

static void emit_return(struct emitter *e, const struct function *f)
{
    LLVMValueRef *yields = emitted_all(e, &f->body->yields), *leaves = yields;
    if (f->unwinds) {
        LLVMValueRef *thrown = yields + f->primal_yields - 3;
        LLVMBasicBlockRef throws = emit_block(e), returns = emit_block(e);
        LLVMBuildCondBr(e->builder, *thrown++, throws, returns);
        LLVMPositionBuilderAtEnd(e->builder, throws);
        LLVMBuildResume(e->builder, emit_assemble(e, llvm_exception_type(e->p->context), &thrown));
        LLVMPositionBuilderAtEnd(e->builder, returns);
        for (unsigned i = f->primal_yields; i < f->body->yields.count; i++)
            yields[i - 3] = yields[i];
    }
    LLVMBuildRet(e->builder,
                 emit_assemble(e, LLVMGetReturnType(LLVMGlobalGetValueType(e->llvm)), &leaves));
}

static LLVMValueRef declare(struct emitter *e, const struct function *f)
{
    struct program *p = e->p;
    VEC(LLVMTypeRef) params = {0}, results = {0};
    EACH(i, f->body->params)
        PUSH(p->arena, params, f->body->params.at[i]->type);
    PUSH(p->arena, params, p->ptr);
    EACH(i, f->body->yields)
        if (!is_thrown(f, i))
            PUSH(p->arena, results, f->body->yields.at[i]->type);
    LLVMTypeRef result = LLVMStructTypeInContext(p->context, results.at, results.count, false);
    bool entry = f->source == p->functions.at[0]->source;
    LLVMValueRef function = LLVMAddFunction(
        p->module, entry ? f->name : arena_printf(p->arena, "%s.%s", e->request->name, f->name),
        LLVMFunctionType(result, params.at, params.count, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    llvm_copy_target(f->source, function);
    if (LLVMHasPersonalityFn(f->source) && !f->forward)
        LLVMSetPersonalityFn(function, LLVMGetPersonalityFn(f->source));
    if (entry && p->op_count < MOST_INLINED)
        llvm_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    if (f->forward || llvm_attribute(f->source, LLVMAttributeFunctionIndex, "nounwind"))
        llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    return function;
}

static void define(struct emitter *e, const struct function *f)
{
    e->function = f;
    e->llvm = e->functions[f->id];
    e->kept = e->doomed = (struct map){0};
    EACH(i, f->body->params)
        e->values[f->body->params.at[i]->id] = LLVMGetParam(e->llvm, i);
    if (f->tape)
        e->values[f->tape->id] = LLVMGetLastParam(e->llvm);
    LLVMBasicBlockRef slots = emit_block(e), start = emit_block(e);
    LLVMPositionBuilderAtEnd(e->builder, slots);
    LLVMBuildBr(e->builder, start);
    LLVMPositionBuilderAtEnd(e->builder, start);
    emit_region(e, f->body);
    emit_return(e, f);
    emit_doomed_blocks(e);
}

void emit_functions(struct emitter *e)
{
    struct program *p = e->p;
    e->values = NEW_ARRAY(p->arena, LLVMValueRef, p->value_count);
    e->functions = NEW_ARRAY(p->arena, LLVMValueRef, p->functions.count);
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            e->functions[i] = declare(e, p->functions.at[i]);
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            define(e, p->functions.at[i]);
}
