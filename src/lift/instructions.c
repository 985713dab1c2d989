/* Instructions become operations on the leaves of their operands. */
#include "lift/lifter.h"

#include "linearize/rules.h"
#include "parallel/parallel.h"
#include "prepare/rewrite.h"

#include <string.h>

struct leaf_job {
    struct lifter *l;
    value_list leaves;
    struct op *op;
    struct value *address;
    unsigned next;
};

static void constant_leaves(struct lifter *l, LLVMValueRef constant, value_list *leaves)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (!llvm_is_aggregate(type)) {
        PUSH(l->scratch, *leaves, ir_constant(l->b.p, constant));
        return;
    }
    for (unsigned i = 0; i < llvm_member_count(type); i++)
        constant_leaves(l, LLVMGetAggregateElement(constant, i), leaves);
}

value_list lifter_leaves(struct lifter *l, LLVMValueRef llvm)
{
    value_list *known = map_get(&l->leaves, llvm), leaves = {0};
    if (known)
        return *known;
    constant_leaves(l, llvm, &leaves);
    return leaves;
}

void lifter_keep(struct lifter *l, LLVMValueRef llvm, value_list leaves)
{
    build_op(&l->b, OP_KEEP, leaves.at, leaves.count)->source = llvm;
}

/* Phis are left out, since their values are handed over on the edge. */
static bool doomed_code_reads(const struct lifter *l, LLVMValueRef llvm)
{
    EACH_USE(use, llvm) {
        LLVMValueRef user = LLVMGetUser(use);
        if (cfg_block(l->cfg, LLVMGetInstructionParent(user)))
            continue;
        if (!LLVMIsAPHINode(user))
            return true;
        for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == llvm &&
                !cfg_block(l->cfg, LLVMGetIncomingBlock(user, i)))
                return true;
    }
    return false;
}

void lifter_define(struct lifter *l, LLVMValueRef llvm, value_list leaves)
{
    value_list *stored = NEW(l->scratch, value_list);
    *stored = leaves;
    map_put(l->scratch, &l->leaves, llvm, stored);
    EACH(i, leaves)
        if (!leaves.at[i]->constant && !leaves.at[i]->source)
            leaves.at[i]->source = llvm;
    if (doomed_code_reads(l, llvm))
        lifter_keep(l, llvm, leaves);
}

static void add_param(void *context, LLVMTypeRef type, uint64_t offset)
{
    struct leaf_job *job = context;
    (void)offset;
    PUSH(job->l->scratch, job->leaves, ir_param(job->l->b.p, job->l->b.region, type, false));
}

static void add_result(void *context, LLVMTypeRef type, uint64_t offset)
{
    struct leaf_job *job = context;
    (void)offset;
    ir_result(job->l->b.p, job->op, type, false);
}

/* Derivatives take a byval argument as a plain pointer, so the copy is made explicit. */
static struct value *copy_byval(struct lifter *l, struct value *pointer, LLVMTypeRef type)
{
    struct builder *b = &l->b;
    struct value *bytes = build_size(b, LLVMABISizeOfType(b->p->layout, type));
    struct value *copy = build_value(b, LLVMAlloca, pointer->type, VALUES(bytes));
    copy->def->align = MAX(64U, LLVMABIAlignmentOfType(b->p->layout, type));
    LLVMTypeRef overloads[] = {pointer->type, pointer->type, b->p->i64};
    unsigned id = LLVMLookupIntrinsicID("llvm.memcpy", strlen("llvm.memcpy"));
    build_call(b, LLVMGetIntrinsicDeclaration(b->p->module, id, overloads, 3),
               VALUES(copy, pointer, bytes, build_zero(b, b->p->i1)));
    return copy;
}

void lifter_parameters(struct lifter *l, LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef param = LLVMGetParam(function, i);
        struct leaf_job job = {.l = l};
        ir_leaves(l->b.p, LLVMTypeOf(param), 0, add_param, &job);
        LLVMAttributeRef byval = llvm_attribute(function, i + 1, "byval");
        if (byval)
            job.leaves.at[0] = copy_byval(l, job.leaves.at[0], LLVMGetTypeAttributeValue(byval));
        lifter_define(l, param, job.leaves);
    }
}

static struct op *verbatim(struct lifter *l, LLVMValueRef instruction, unsigned code,
                           unsigned operands)
{
    struct op *op = build_op(&l->b, code, NULL, 0);
    op->verbatim = true;
    for (unsigned i = 0; i < operands; i++) {
        value_list leaves = lifter_leaves(l, LLVMGetOperand(instruction, i));
        EACH(j, leaves)
            PUSH(l->b.p->arena, op->in, leaves.at[j]);
    }
    ir_leaves(l->b.p, LLVMTypeOf(instruction), 0, add_result, &(struct leaf_job){.l = l, .op = op});
    return op;
}

static bool is_pure_call(LLVMValueRef call, LLVMValueRef target)
{
    LLVMAttributeRef memory = llvm_attribute(call, LLVMAttributeFunctionIndex, "memory");
    if (!target || !LLVMIsDeclaration(target) || LLVMIsAInvokeInst(call))
        return false;
    return rule_for_function(target) ||
           ((LLVMGetIntrinsicID(target) || rewrite_is_detached(call)) && memory &&
            LLVMGetEnumAttributeValue(memory) == 0 && !llvm_is_void(LLVMTypeOf(call)) &&
            !llvm_attribute(call, LLVMAttributeFunctionIndex, "convergent"));
}

struct op *lifter_call(struct lifter *l, LLVMValueRef call)
{
    l->b.source = call;
    LLVMValueRef target = llvm_callee(call);
    unsigned operands = (unsigned)LLVMGetNumOperands(call) - 1 - 2 * !!LLVMIsAInvokeInst(call);
    struct op *op = verbatim(l, call, LLVMCall, operands);
    if (!target)
        PUSH(l->b.p->arena, op->in, lifter_leaves(l, LLVMGetCalledValue(call)).at[0]);
    op->target = target;
    op->pure = is_pure_call(call, target);
    parallel_lift_fork(l->b.p, op);
    return op;
}

/* Hints that would be wrong, or would keep dead code alive, once the function has been reshaped. */
static bool is_hint(LLVMValueRef call)
{
    static const char *const hints[] = {
        "llvm.lifetime.",  "llvm.assume",     "llvm.experimental.noalias.scope.decl",
        "llvm.invariant.", "llvm.prefetch",   "llvm.donothing",
        "llvm.fake.use",   "llvm.sideeffect", "llvm.var.annotation",
    };
    LLVMValueRef target = llvm_callee(call);
    for (size_t i = 0; target && i < COUNT(hints); i++)
        if (strncmp(llvm_name(target), hints[i], strlen(hints[i])) == 0)
            return true;
    return false;
}

static void access_leaf(void *context, LLVMTypeRef type, uint64_t offset)
{
    struct leaf_job *job = context;
    struct builder *b = &job->l->b;
    struct value *address = build_offset(b, job->address, build_size(b, offset));
    if (LLVMIsAStoreInst(b->source))
        build_store(b, job->leaves.at[job->next++], address, 1);
    else
        PUSH(job->l->scratch, job->leaves, build_load(b, type, address, 1));
}

static value_list access_aggregate(struct lifter *l, LLVMValueRef access, LLVMValueRef data)
{
    bool store = data != access;
    struct leaf_job job = {.l = l};
    job.address = lifter_leaves(l, LLVMGetOperand(access, store)).at[0];
    if (store)
        job.leaves = lifter_leaves(l, data);
    ir_leaves(l->b.p, LLVMTypeOf(data), 0, access_leaf, &job);
    return job.leaves;
}

/* The position, among its aggregate's leaves, of the member that the instruction names. */
static unsigned first_leaf(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    unsigned first = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        unsigned index = LLVMGetIndices(instruction)[i];
        for (unsigned j = 0; j < index; j++)
            first += ir_leaf_count(llvm_member_type(type, j));
        type = llvm_member_type(type, index);
    }
    return first;
}

static value_list aggregate_result(struct lifter *l, LLVMValueRef instruction, LLVMOpcode opcode)
{
    value_list x = lifter_leaves(l, LLVMGetOperand(instruction, 0)), result = {0};
    unsigned count = ir_leaf_count(LLVMTypeOf(instruction));
    if (opcode == LLVMExtractValue)
        return (value_list){x.at + first_leaf(instruction), count, count};
    if (opcode == LLVMFreeze) {
        EACH(i, x)
            PUSH(l->scratch, result, build_value(&l->b, LLVMFreeze, x.at[i]->type, &x.at[i], 1));
        return result;
    }
    value_list y = lifter_leaves(l, LLVMGetOperand(instruction, 1));
    if (opcode == LLVMSelect) {
        value_list z = lifter_leaves(l, LLVMGetOperand(instruction, 2));
        EACH(i, y)
            PUSH(l->scratch, result, build_select(&l->b, x.at[0], y.at[i], z.at[i]));
        return result;
    }
    unsigned first = first_leaf(instruction);
    EACH(i, x)
        PUSH(l->scratch, result, i >= first && i - first < y.count ? y.at[i - first] : x.at[i]);
    return result;
}

/* An alloca counts bytes. */
static value_list lift_alloca(struct lifter *l, LLVMValueRef instruction)
{
    struct builder *b = &l->b;
    struct value *count = lifter_leaves(l, LLVMGetOperand(instruction, 0)).at[0];
    uint64_t size = LLVMABISizeOfType(b->p->layout, LLVMGetAllocatedType(instruction));
    struct value *bytes =
        build_binary(b, LLVMMul, build_resize(b, count, b->p->i64, false), build_size(b, size));
    struct op *op = build_value(b, LLVMAlloca, LLVMTypeOf(instruction), VALUES(bytes))->def;
    op->align = LLVMGetAlignment(instruction);
    return op->out;
}

static value_list translate(struct lifter *l, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef data = opcode == LLVMStore ? LLVMGetOperand(instruction, 0) : instruction;
    bool aggregate = llvm_is_aggregate(LLVMTypeOf(data));
    if (opcode == LLVMCall)
        return is_hint(instruction) ? lifter_leaves(l, LLVMGetPoison(l->b.p->ptr))
                                    : lifter_call(l, instruction)->out;
    if (opcode == LLVMAlloca)
        return lift_alloca(l, instruction);
    if (aggregate && (opcode == LLVMLoad || opcode == LLVMStore))
        return access_aggregate(l, instruction, data);
    if (opcode == LLVMExtractValue || opcode == LLVMInsertValue ||
        (aggregate && (opcode == LLVMSelect || opcode == LLVMFreeze)))
        return aggregate_result(l, instruction, opcode);
    struct op *op = verbatim(l, instruction, opcode, (unsigned)LLVMGetNumOperands(instruction));
    if (opcode == LLVMICmp)
        op->predicate = LLVMGetICmpPredicate(instruction);
    if (opcode == LLVMFCmp)
        op->predicate = LLVMGetFCmpPredicate(instruction);
    if (opcode == LLVMLoad || opcode == LLVMStore || opcode == LLVMAtomicRMW)
        op->align = LLVMGetAlignment(instruction);
    return op->out;
}

void lifter_instruction(struct lifter *l, LLVMValueRef instruction)
{
    l->b.source = instruction;
    value_list leaves = translate(l, instruction);
    if (LLVMGetFirstUse(instruction))
        lifter_define(l, instruction, leaves);
}
