#include "linearize/opaque.h"

#include "analysis/opaque.h"
#include "blas/blas.h"
#include "fixed/fixed.h"
#include "request/marks.h"

enum { BLOCK_ALIGN = 64 };

struct value *linearize_snapshot(struct linearizer *l, struct value *address, struct extent extent)
{
    struct builder *b = &l->b;
    struct value *width = build_size(b, extent.width);
    struct value *count = build_binary(b, LLVMMul, extent.lines, extent.length);
    struct value *copy = build_reserve(b, build_binary(b, LLVMMul, count, width), BLOCK_ALIGN);
    struct op *call = build_call(b, runtime_function(l->p, "adcc_snapshot"),
                                 VALUES(copy, address, extent.lines, extent.length,
                                        extent.line_stride, extent.stride, width));
    struct place place = types_pointee(l->a->t, address);
    call->source_access = (struct access){PLANE_PRIMAL, place.object, place.offset};
    return copy;
}

/* The address as far from `to` as `address` is from `from`. */
static struct value *rebase(struct builder *b, struct value *address, struct value *from,
                            struct value *to)
{
    if (address == from)
        return to;
    return build_offset(b, to,
                        build_binary(b, LLVMSub, build_reinterpret(b, address, b->p->i64),
                                     build_reinterpret(b, from, b->p->i64)));
}

/* One block for each sweep stands for the shadow of a constant. */
static struct value *zeros_for(struct linearizer *l, struct value *pointer)
{
    struct value *base = ir_base(pointer), *zeros = map_get(&l->shadow_globals, base);
    if (base->constant) {
        base = ir_constant(l->p, llvm_base_global(base->constant));
        zeros = ir_constant(l->p, shadow_global(l, base->constant));
    } else if (!zeros) {
        struct builder start = build_at_start(l->p, base->region);
        struct value *bytes = build_size(&start, plain_constant_bytes(l->a, base));
        zeros = build_reserve(&start, bytes, BLOCK_ALIGN);
        build_segment(&start, OP_ZERO, zeros, NULL, bytes, (struct segment){0, 1, 1, NULL});
        map_put(l->p->arena, &l->shadow_globals, base, zeros);
    }
    return rebase(&l->b, pointer, base, zeros);
}

static struct value *twin_of_pointer(struct linearizer *l, struct value *pointer, bool trusted)
{
    struct builder *b = &l->b;
    struct value *mirror = ir_is_zero(pointer) ? pointer : mirror_of(l, pointer);
    if (!trusted || ir_is_zero(pointer))
        return mirror ? mirror : pointer;
    if (!mirror)
        return zeros_for(l, pointer);
    if (activity_doubts(l->a, pointer)) {
        struct value *there = build_compare(b, LLVMIntNE, pointer, build_zero(b, pointer->type));
        build_stop(b, build_binary(b, LLVMAnd, there, build_not(b, has_shadow(l, pointer))),
                   arena_printf(l->p->arena, "%s: a custom rule is given memory with no shadow",
                                diag_place(l->p->arena, b->source)));
    }
    return mirror;
}

static struct form form_of(struct linearizer *l, const struct value *value)
{
    return shadows_form_for(l->a, value->type, kind_of_type(value->type));
}

/* Turns the call into one of an adapter, in place, so that it keeps its landing pad. */
static void call_with_twins(struct linearizer *l, struct op *call, LLVMValueRef adapter)
{
    bool reverse = !l->forward;
    for (unsigned i = 0, count = call->in.count; i < count; i++) {
        struct value *argument = call->in.at[i];

        if (llvm_is_pointer(argument->type))
            argument =
                twin_of_pointer(l, argument, rules_trust(call->target, l->forward, call->in.count));
        else if (llvm_is_float(argument->type) && reverse)
            continue;
        else if (llvm_is_float(argument->type))
            argument = shadow_or_default(l, argument, form_of(l, argument));
        PUSH(l->p->arena, call->in, argument);
    }
    call->target = adapter;
    call->verbatim = false;
    call->linear = !reverse;
    l->b = build_after(l->p, call);
    for (unsigned i = 0, count = call->out.count - 3 * call->catches; i < count; i++) {
        struct value *result = call->out.at[i];
        if (llvm_is_float(result->type) && reverse)
            continue;
        struct value *twin = ir_result(l->p, call, result->type, llvm_is_float(result->type));
        if (!llvm_is_integer(result->type))
            shadow_set(l, result, form_of(l, result), twin);
    }
}

/* A reverse rule may read whatever its pointers reach, so none of it may be gone by then. */
static void keep_reachable(struct linearizer *l, struct object *object)
{
    if (!object || object->lasts)
        return;
    object->lasts = true;
    EACH(i, object->cells)
        keep_reachable(l, cell_target(object->cells.at[i]));
}

/* Inlining makes the calls in a loop share the stack slots that each had of its own. */
static struct value *as_it_is_now(struct linearizer *l, struct value *pointer)
{
    struct value *base = ir_base(pointer), *one = build_size(&l->b, 1);
    keep_reachable(l, types_pointee(l->a->t, pointer).object);
    if (!ir_defined_by(base, LLVMAlloca) || base->region->loop_depth == l->b.region->loop_depth)
        return pointer;
    struct extent whole = {one, base->def->in.at[0], one, one, 1};
    return rebase(&l->b, pointer, base, linearize_snapshot(l, base, whole));
}

static void add_linear_call(struct linearizer *l, struct op *call, unsigned arguments,
                            unsigned results, LLVMValueRef function)
{
    struct program *p = l->p;
    value_list in = {0};
    EACH(i, call->in) {
        bool read = i < arguments && rules_trust(function, false, i);
        PUSH(p->arena, in, read ? as_it_is_now(l, call->in.at[i]) : call->in.at[i]);
    }
    LLVMTypeRef returned = LLVMGetReturnType(LLVMGlobalGetValueType(call->target));
    for (unsigned i = call->out.count - 3 * call->catches; i < llvm_member_count(returned); i++)
        PUSH(p->arena, in, ir_result(p, call, llvm_member_type(returned, i), false));
    unsigned plain = in.count;
    for (unsigned i = 0; i < arguments; i++)
        if (llvm_is_float(in.at[i]->type))
            PUSH(p->arena, in, shadow_or_default(l, call->in.at[i], form_of(l, call->in.at[i])));

    struct op *unless_thrown = call->catches ? build_if(&l->b, call->out.at[results]) : NULL;
    struct builder b = unless_thrown ? build_at_end(&l->b, unless_thrown->arm[1]) : l->b;
    struct op *linear = build_op(&b, LLVMCall, in.at, in.count);
    linear->linear = true;
    linear->linear_inputs = in.count - plain;
    linear->opaque = true;
    linear->transposed = mark_target(function, MARK_REVERSE);
    linear->target = mark_target(function, MARK_SPLIT);
    for (unsigned i = 0; i < results; i++) {
        struct value *result = call->out.at[i];
        if (!llvm_is_float(result->type))
            continue;
        struct value *tangent = ir_result(p, linear, result->type, true);
        if (unless_thrown)
            tangent = build_merge(&b, unless_thrown, build_zero(&b, result->type), tangent);
        shadow_set(l, result, form_of(l, result), tangent);
    }
}

static void linearize_ruled(struct linearizer *l, struct op *call)
{
    unsigned arguments = call->in.count, results = call->out.count - 3 * call->catches;
    LLVMValueRef function = call->target;
    call_with_twins(l, call, call_adapter(call, l->forward ? MARK_TANGENT : MARK_AUGMENT));
    if (!l->forward)
        add_linear_call(l, call, arguments, results, function);
}

bool linearize_opaque(struct linearizer *l, struct op *call)
{
    if (call->target && mark_of(call->target, MARK_HINT) && !call->exit) {
        ir_remove(call);
        return true;
    }
    linearize_file_use(l, call);
    if (fixed_linearize_watch(l, call))
        return true;
    if (blas_is_step(call)) {
        blas_linearize(l, call);
        return true;
    }
    if (!call_is_ruled(call) && !call_is_inactive(call))
        return false;
    if (!opaque_has_work(l->a, call))
        return true;
    if (call_is_ruled(call))
        linearize_ruled(l, call);
    else
        linearize_inactive(l, call);
    return true;
}
