/* The constraints of calls, and the growth of the call graph as pointers are resolved. */
#include "analysis/calls.h"

#include "analysis/moves.h"
#include "analysis/opaque.h"
#include "ir/build.h"
#include "linearize/rules.h"
#include "parallel/mpi.h"
#include "prepare/prepare.h"

#include <ctype.h>
#include <string.h>

const struct model *call_model(const struct op *call)
{
    static const struct model harmless = {"", ".", '.', MODEL_INACTIVE};
    static const char *const intrinsics[] = {
        "llvm.stacksave.", "llvm.stackrestore.",    "llvm.trap",           "llvm.ubsantrap",
        "llvm.debugtrap",  "llvm.readcyclecounter", "llvm.x86.sse2.pause", "llvm.eh.typeid.for.",
    };
    for (size_t i = 0; i < COUNT(intrinsics); i++)
        if (ir_calls(call, intrinsics[i]))
            return &harmless;
    if (call->code != LLVMCall || !call->target || call->callee)
        return NULL;
    return op_is_constant(call) && mpi_model(call->target) ? NULL : model_find(call->target);
}

bool call_is(const struct op *op, enum model_kind kind)
{
    const struct model *model = op->code == LLVMCall ? call_model(op) : NULL;
    return model && model->kind == kind;
}

bool call_frees_later(const struct op *op)
{
    return op->verbatim && (ir_calls(op, "adcc_tape_defer") || ir_calls(op, "adcc_table_disown"));
}

enum call_sort call_sort(const struct op *call)
{
    if (call->callee)
        return CALL_LIFTED;
    if (call->pure)
        return CALL_PURE;
    if (!call->target)
        return LAST(call->in)->constant && LLVMIsAInlineAsm(LAST(call->in)->constant)
                   ? CALL_UNKNOWN
                   : CALL_INDIRECT;
    if (is_memory_copy(call))
        return CALL_COPY;
    if (is_memory_set(call))
        return CALL_SET;
    return call_model(call) ? CALL_MODELLED : CALL_UNKNOWN;
}

struct value *call_size(struct builder *b, const struct op *call)
{
    struct value *bytes = NULL;
    EACH(i, call->in) {
        if (model_argument(call_model(call), i) != 'n')
            continue;
        struct value *factor = build_resize(b, call->in.at[i], b->p->i64, false);
        bytes = bytes ? build_binary(b, LLVMMul, bytes, factor) : factor;
    }
    return bytes;
}

/* The memory attribute has a read bit and a write bit for each place: arguments first, then
 * inaccessible memory and errno, then the rest. */
static uint64_t effects(const struct op *call)
{
    LLVMAttributeRef memory = llvm_attribute(call->source, LLVMAttributeFunctionIndex, "memory");
    return memory ? LLVMGetEnumAttributeValue(memory) : UINT64_MAX;
}

bool call_may_write(const struct op *call)
{
    return effects(call) & 0x82;
}

bool call_may_write_through(const struct op *call, unsigned operand)
{
    unsigned count = LLVMGetNumArgOperands(call->source);
    if (!call_may_write(call) || count != call->in.count - !call->target)
        return call_may_write(call);
    return operand < count && !llvm_attribute(call->source, operand + 1, "byval");
}

bool call_may_read_globals(const struct op *call)
{
    /* Assembly must declare that it reads any memory but its operands. */
    LLVMValueRef assembly =
        call->verbatim ? LLVMIsAInlineAsm(LLVMGetCalledValue(call->source)) : NULL;
    size_t length;
    const char *constraints = assembly ? LLVMGetInlineAsmConstraintString(assembly, &length) : NULL;
    if (assembly && !memmem(constraints, length, "~{memory}", strlen("~{memory}")))
        return false;
    return effects(call) & 0xc0;
}

bool call_is_open(const struct types *t, const struct op *call)
{
    return ((const struct indirect *)map_get(&t->indirect, call))->open;
}

static void reach_pointers(struct types *t, const value_list *values, unsigned reach)
{
    EACH(i, *values)
        if (llvm_is_pointer(values->at[i]->type))
            types_pointee(t, values->at[i]).object->reach |= reach;
}

static void constrain_modelled(struct types *t, struct op *call, const struct model *model)
{
    EACH(i, call->in) {
        char letter = model_argument(model, i);
        if (!llvm_is_pointer(call->in.at[i]->type) || ir_is_zero(call->in.at[i]))
            continue;
        struct place place = types_pointee(t, call->in.at[i]);
        if (letter == 's' || letter == 'o' || letter == 'e')
            place.object->reach |= REACH_LIBRARY;
    }
    if (!call->out.count || !llvm_is_pointer(call->out.at[0]->type) ||
        model->kind == MODEL_ALLOCATE)
        return;
    if (!isdigit((unsigned char)model->result)) {
        reach_pointers(t, &call->out, REACH_LIBRARY);
        return;
    }
    /* A string or a stream comes back as it went in; other results are offsets into characters. */
    unsigned index = (unsigned)(model->result - '0');
    struct place argument = types_pointee(t, call->in.at[index]);
    objects_unify(&t->objects, argument, types_pointee(t, call->out.at[0]));
    if (model_argument(model, index) != 's' && model_argument(model, index) != 'o')
        objects_fold(&t->objects, argument, 1, false);
}

static bool goes_to_body(const struct op *call)
{
    return call->target && !LLVMIsDeclaration(call->target) && !call_model(call) &&
           (call->forks ||
            LLVMGetCalledFunctionType(call->source) == LLVMGlobalGetValueType(call->target)) &&
           !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(call->target));
}

static void constrain_lifted(struct types *t, struct op *call)
{
    const struct region *body = call->callee->body;
    EACH(i, body->params)
        types_assign(t, call, call->in.at[i], body->params.at[i]);
    unsigned results = call->out.count - 3 * call->catches;
    for (unsigned i = 0; i < results; i++) {
        if (!call_enters_inactive(call)) {
            types_assign(t, call, body->yields.at[i], call->out.at[i]);
        } else if (llvm_is_pointer(call->out.at[i]->type)) {
            struct place result = types_pointee(t, call->out.at[i]);
            result.object->reach |= REACH_OUTSIDE;
            objects_unify(&t->objects, result, types_pointee(t, body->yields.at[i]));
        }
    }
}

static void constrain_call(struct types *t, struct op *call)
{
    enum call_sort sort = call_sort(call);
    if (call->catches)
        types_pointee(t, call->out.at[call->out.count - 2]).object->reach |= REACH_LIBRARY;
    if (sort == CALL_LIFTED) {
        constrain_lifted(t, call);
        return;
    }
    if (sort == CALL_INDIRECT) {
        types_use(t, LAST(call->in));
        map_put(t->p->arena, &t->indirect, call, NEW(t->p->arena, struct indirect));
        PUSH(t->p->arena, t->indirect_calls, call);
        return;
    }
    if (types_opaque_call(t, call))
        return;
    /* An integer given to unseen code may be a float that the ABI has packed. */
    EACH(i, call->in)
        if (sort == CALL_PURE || !llvm_is_integer(call->in.at[i]->type))
            types_use(t, call->in.at[i]);
    if (sort == CALL_MODELLED)
        constrain_modelled(t, call, call_model(call));
    mpi_constrain(t, call);
    if (sort == CALL_UNKNOWN && call_may_write(call))
        reach_pointers(t, &call->in, REACH_OUTSIDE);
    if (sort == CALL_UNKNOWN || sort == CALL_PURE)
        reach_pointers(t, &call->out, REACH_OUTSIDE);
}

void types_call(struct types *t, struct op *call)
{
    if (goes_to_body(call))
        PUSH(t->p->arena, t->unbound, call);
    else
        constrain_call(t, call);
}

void types_bind_calls(struct types *t)
{
    EACH(i, t->unbound)
        t->unbound.at[i]->callee = types_version(t, t->unbound.at[i]);
    EACH(i, t->unbound)
        constrain_call(t, t->unbound.at[i]);
    t->unbound.count = 0;
}

/* Turns `call` into `if (pointer == target) target(...) else call`. The results keep their
 * identity, since facts hang on them, and become the results of the if. */
static struct op *promote(struct types *t, struct op *call, LLVMValueRef target)
{
    struct builder b = build_before(t->p, call);
    struct value *same = build_compare(&b, LLVMIntEQ, LAST(call->in), ir_constant(t->p, target));
    struct op *branch = build_if(&b, same);
    b = build_at_end(&b, branch->arm[0]);
    struct op *direct = build_clone(&b, call);
    direct->in.count--;
    direct->target = target;
    direct->pure = rule_for_function(target) && !call->exit;

    branch->out = call->out;
    call->out = (value_list){0};
    ir_remove(call);
    ir_insert(call, branch->arm[1], NULL);
    EACH(i, branch->out) {
        branch->out.at[i]->def = branch;
        PUSH(t->p->arena, branch->arm[0]->yields, direct->out.at[i]);
        PUSH(t->p->arena, branch->arm[1]->yields,
             ir_result(t->p, call, direct->out.at[i]->type, false));
    }
    types_constrain(t, direct);
    types_constrain(t, branch);
    t->objects.changes++;
    return direct;
}

static void try_targets(struct types *t, struct op *call, const LLVMValueRef *targets,
                        unsigned count, bool guessed)
{
    struct indirect *indirect = map_get(&t->indirect, call);
    for (unsigned i = 0; i < count; i++)
        if (LLVMIsAFunction(targets[i]) &&
            LLVMGlobalGetValueType(targets[i]) == LLVMGetCalledFunctionType(call->source) &&
            map_add(t->p->arena, &indirect->tested, targets[i])) {
            struct op *direct = promote(t, call, targets[i]);
            if (guessed)
                map_add(t->p->arena, &t->guessed, direct);
        }
}

void types_resolve_indirect(struct types *t, struct op *call)
{
    struct indirect *indirect = map_get(&t->indirect, call);
    struct object *code = types_pointee(t, LAST(call->in)).object;
    try_targets(t, call, code->globals.at, code->globals.count, false);
    if (code->reach && !indirect->open) {
        indirect->open = true;
        unsigned count;
        const LLVMValueRef *targets = prepare_pointer_targets(t->p->arena, t->p->module, &count);
        try_targets(t, call, targets, count, true);
    }
    if (indirect->open)
        reach_pointers(t, &call->out, REACH_OUTSIDE);
}
