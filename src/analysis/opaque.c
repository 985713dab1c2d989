#include "analysis/opaque.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "blas/blas.h"
#include "request/marks.h"

#include <string.h>

enum { SHORT_HINT = 512 };

static const char *callee_mark(const struct op *op, const char *key)
{
    return op->code == LLVMCall && op->target ? mark_of(op->target, key) : NULL;
}

bool op_is_constant(const struct op *op)
{
    return op->region && op->region->function->constant;
}

bool call_enters_inactive(const struct op *call)
{
    return callee_mark(call, MARK_INACTIVE) && !op_is_constant(call);
}

/* A pointer that is loaded twice from one place is taken to be the same. */
static bool is_same_address(const struct value *x, const struct value *y, unsigned depth)
{
    const struct op *first = x->def, *second = y->def;
    if (x == y || !depth || !first || !second || first->code != second->code ||
        first->in.count != second->in.count || first->code == LLVMCall ||
        (first->code != LLVMLoad && !ir_is_pure(first)))
        return x == y;
    EACH(i, first->in)
        if (!is_same_address(first->in.at[i], second->in.at[i], depth - 1))
            return false;
    return true;
}

bool op_writes_constants(const struct op *op)
{
    enum { LOOK_DEPTH = 4 };
    if (!op_is_constant(op) || !written_address(op))
        return false;
    const struct op *load = op->code == LLVMStore ? ir_defined_by(op->in.at[0], LLVMLoad) : NULL;
    return !load || !is_same_address(load->in.at[0], op->in.at[1], LOOK_DEPTH);
}

bool call_is_inactive(const struct op *call)
{
    if (call->code != LLVMCall || call->callee)
        return false;
    return callee_mark(call, MARK_INACTIVE) ||
           (op_is_constant(call) && call->verbatim &&
            (call_sort(call) == CALL_UNKNOWN || call_sort(call) == CALL_INDIRECT));
}

static bool may_write_through(const struct op *call, unsigned operand)
{
    bool by_position = LLVMGetNumArgOperands(call->source) == call->in.count;
    return call_may_write_through(call, operand) &&
           !(by_position && llvm_attribute(call->source, operand + 1, "readonly"));
}

/* Devices and collected objects do without the comparison. */
bool inactive_may_overwrite(struct activities *a, const struct op *call, unsigned operand)
{
    struct value *pointer = call->in.at[operand];
    return pointer->type == a->p->ptr && !ir_is_zero(pointer) && !a->p->spaces &&
           may_write_through(call, operand) &&
           shadows_floats(a, types_pointee(a->t, pointer)).count;
}

bool call_is_ruled(const struct op *call)
{
    return callee_mark(call, MARK_RULED) && call->verbatim && !op_is_constant(call) &&
           LLVMGetCalledFunctionType(call->source) == LLVMGlobalGetValueType(call->target);
}

bool call_writes_unseen(const struct op *call)
{
    return (!call->verbatim && !call->linear && callee_mark(call, MARK_HELPER)) ||
           (callee_mark(call, MARK_MODEL) && !call_is(call, MODEL_INACTIVE));
}

static bool is_inactive_global(struct value *address)
{
    LLVMValueRef constant = ir_base(address)->constant;
    LLVMValueRef global = constant ? llvm_base_global(constant) : NULL;
    return LLVMIsAGlobalVariable(global) && llvm_global_metadata(global, MARK_INACTIVE);
}

bool touches_inactive_global(const struct op *op)
{
    if (is_memory_copy(op))
        return is_inactive_global(op->in.at[0]) || is_inactive_global(op->in.at[1]);
    return ir_address(op) && is_inactive_global(ir_address(op));
}

LLVMValueRef call_adapter(const struct op *call, const char *mark)
{
    return mark_target(call->target, mark);
}

bool rules_trust(LLVMValueRef function, bool forward, unsigned position)
{
    static const char *const marks[] = {MARK_TANGENT, MARK_AUGMENT, MARK_REVERSE, MARK_SPLIT};
    for (size_t i = !forward; i < (forward ? 1 : COUNT(marks)); i++) {
        LLVMValueRef adapter = mark_target(function, marks[i]);
        if (adapter && mark_at(adapter, position + 1, MARK_TRUSTED))
            return true;
    }
    return false;
}

static unsigned twin_position(const struct op *call, unsigned argument, bool forward)
{
    unsigned position = LLVMCountParams(call->target);
    for (unsigned i = 0; i < argument; i++)
        position += forward || !llvm_is_float(call->in.at[i]->type);
    return position;
}

static void constrain_hint(struct types *t, struct op *call, enum hint hint)
{
    unsigned kind = hint == HINT_FLOAT     ? KIND_FLOAT
                    : hint == HINT_DOUBLE  ? KIND_DOUBLE
                    : hint == HINT_POINTER ? KIND_POINTER
                                           : KIND_INTEGER;
    int64_t width = kind == KIND_POINTER ? LLVMPointerSize(t->p->layout) : kind_width(kind);
    int64_t bytes = width;
    struct place place = types_pointee(t, call->in.at[0]);
    if (call->in.count > 1 && (!ir_integer(call->in.at[1], &bytes) || bytes > SHORT_HINT)) {
        objects_fold(&t->objects, place, (uint64_t)width, true);
        bytes = width;
    }
    objects_mark(&t->objects, place, (uint64_t)MAX(bytes, 0), kind);
}

static bool is_entry_parameter(const struct types *t, const struct value *value)
{
    return !value->def && value->region == t->p->functions.at[0]->body;
}

static bool is_constant_pointer(struct types *t, struct value *pointer)
{
    struct value *base = ir_base(pointer);
    if (!base->constant)
        return is_entry_parameter(t, base) && types_parameter(t, base)->activity == ACTIVITY_CONST;
    LLVMValueRef global = LLVMIsAGlobalVariable(llvm_base_global(base->constant));
    return !global || LLVMIsGlobalConstant(global);
}

static void seed_pointers(struct types *t, const value_list *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        struct value *value = values->at[i];
        if (!llvm_is_integer(value->type))
            types_use(t, value);
        if (llvm_is_pointer(value->type) && !is_constant_pointer(t, value))
            types_pointee(t, value).object->reach |= REACH_SEEDED;
    }
}

static bool returns_pointer(const struct op *call)
{
    for (unsigned i = 0; i < call->out.count - 3 * call->catches; i++)
        if (llvm_is_pointer(call->out.at[i]->type))
            return true;
    return false;
}

/* What it only reads is out of its reach afterwards, unless it hands back a pointer. */
static void constrain_inactive(struct types *t, struct op *call)
{
    EACH(i, call->in) {
        struct value *argument = call->in.at[i];
        if (!llvm_is_integer(argument->type))
            types_use(t, argument);
        if (llvm_is_pointer(argument->type) &&
            (may_write_through(call, i) || returns_pointer(call)))
            types_pointee(t, argument).object->reach |= REACH_OUTSIDE;
    }
    EACH(i, call->out)
        if (llvm_is_pointer(call->out.at[i]->type))
            types_pointee(t, call->out.at[i]).object->reach |= REACH_OUTSIDE;
}

bool call_is_fortran_input(const struct op *op)
{
    static const char prefix[] = "_FortranAioInput";
    return op->code == LLVMCall && op->target && call_sort(op) == CALL_UNKNOWN &&
           strncmp(llvm_name(op->target), prefix, strlen(prefix)) == 0;
}

bool types_opaque_call(struct types *t, struct op *call)
{
    if (call_is_fortran_input(call)) {
        EACH(i, call->in)
            types_use(t, call->in.at[i]);
        return true;
    }
    if (callee_mark(call, MARK_HINT))
        constrain_hint(t, call, (enum hint)callee_mark(call, MARK_HINT)[0]);
    if (blas_is_step(call))
        blas_constrain(t, call);
    if (call_is_inactive(call)) {
        constrain_inactive(t, call);
    } else if (call_is_ruled(call)) {
        seed_pointers(t, &call->in, call->in.count);
        seed_pointers(t, &call->out, call->out.count - 3 * call->catches);
    }
    return call_is_inactive(call) || call_is_ruled(call);
}

static void note_addresses(struct activities *a, const value_list *values)
{
    EACH(i, *values)
        if (llvm_is_pointer(values->at[i]->type) && !ir_is_zero(values->at[i]))
            PUSH(a->p->arena, types_pointee(a->t, values->at[i]).object->addresses, values->at[i]);
}

/* The edges of a ruled call are those of any unseen code. */
bool activity_connect_opaque(struct activities *a, struct op *call)
{
    for (unsigned i = 0; call_is_inactive(call) && i < call->in.count; i++)
        if (may_write_through(call, i))
            note_addresses(a, &(value_list){call->in.at + i, 1, 1});
    if (blas_is_step(call))
        blas_connect(a, call);
    if (!call_is_ruled(call))
        return false;
    note_addresses(a, &call->in);
    EACH(i, call->out) {
        bool thrown = i >= call->out.count - 3 * call->catches;
        if (llvm_is_pointer(call->out.at[i]->type))
            activity_seed_value(a, call->out.at[i], thrown ? 0 : KIND_POINTER,
                                thrown ? DOUBT_BARE : DOUBT_UNSURE);
    }
    return true;
}

bool opaque_has_work(struct activities *a, const struct op *call)
{
    for (unsigned i = 0; call_is_inactive(call) && i < call->in.count; i++)
        if (inactive_may_overwrite(a, call, i))
            return true;
    if (call_is_inactive(call))
        return llvm_attribute(call->source, 1, "sret") &&
               types_pointee(a->t, call->in.at[0]).object->needs_shadow;
    return callee_mark(call, MARK_ITER) ||
           (call_is_ruled(call) && cell_active(map_get(&a->inputs, call)));
}

uint64_t plain_constant_bytes(struct activities *a, struct value *pointer)
{
    if (is_entry_parameter(a->t, ir_base(pointer)))
        return types_parameter(a->t, ir_base(pointer))->plain_bytes;
    LLVMValueRef constant = ir_base(pointer)->constant;
    LLVMValueRef global = constant ? LLVMIsAGlobalVariable(llvm_base_global(constant)) : NULL;
    if (!global || !LLVMIsGlobalConstant(global) || LLVMIsDeclaration(global))
        return 0;
    const struct object *object = types_pointee(a->t, pointer).object;
    EACH(i, object->cells)
        if (cell_kinds(object->cells.at[i]) & KIND_POINTER)
            return 0;
    return LLVMABISizeOfType(a->p->layout, LLVMGlobalGetValueType(global));
}

static bool reaches_dynamic(struct arena *arena, struct map *seen, const struct object *object)
{
    if (!object || !map_add(arena, seen, object))
        return false;
    EACH(i, object->cells)
        if (reaches_dynamic(arena, seen, cell_target(object->cells.at[i])))
            return true;
    return object->dynamic;
}

static const char *check_pointer(struct activities *a, const struct op *call, unsigned index,
                                 const char **help)
{
    struct value *pointer = call->in.at[index];
    bool forward = a->request->mode == MODE_TANGENT;
    if (reaches_dynamic(a->p->arena, &(struct map){0}, types_pointee(a->t, pointer).object)) {
        *help = "keep its floats in memory that has a shadow, and that holds nothing else in turn";
        return "points to active memory that has no shadow of the same layout";
    }

    bool trusted = rules_trust(call->target, forward, twin_position(call, index, forward));
    /* What a rule wrote to zeros that stand for a shadow would be lost. */
    bool unwritten = ir_base(pointer)->constant || mark_at(call->target, index + 1, MARK_ONLY_READ);
    if (!trusted || activity_kinds(a, pointer) || (unwritten && plain_constant_bytes(a, pointer)))
        return NULL;
    *help = "pass that memory with 'enzyme_dup', or let the rule test whether the two are equal";
    return "has no shadow, but the rule uses one";
}

const char *opaque_refusal(struct activities *a, const struct op *call, const char **help)
{

    if (!call_is_ruled(call) || !opaque_has_work(a, call))
        return NULL;
    const char *name = diag_name(a->p->arena, call->target);
    EACH(i, call->in) {
        struct value *argument = call->in.at[i];
        const char *fault = NULL;
        if (llvm_is_integer(argument->type) && activity_kinds(a, argument) & ~KIND_OPAQUE)
            fault = "is an integer that holds active data";
        else if (llvm_is_pointer(argument->type) && !ir_is_zero(argument))
            fault = check_pointer(a, call, i, help);
        if (fault)
            return arena_printf(a->p->arena, "argument %u of '%s', which has a custom rule, %s",
                                i + 1, name, fault);
    }
    for (unsigned i = 0; i < call->out.count - 3 * call->catches; i++) {
        struct value *result = call->out.at[i];
        if (llvm_is_integer(result->type) && types_kinds(a->t, result) & KIND_REAL)
            return arena_printf(
                a->p->arena, "'%s', which has a custom rule, returns floats in an integer", name);
    }
    return NULL;
}
