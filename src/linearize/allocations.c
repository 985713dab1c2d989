/* Shadows of allocations, and what library calls do to shadows. A shadow starts zeroed and lasts as
 * long as it may be needed: on the tape if a reverse sweep follows, else beside its primal. One
 * that may reach the caller comes from the primal's own allocator. */
#include "linearize/linearizer.h"

#include "analysis/calls.h"
#include "analysis/nesting.h"
#include "fixed/fixed.h"
#include "spaces/device.h"
#include "spaces/julia.h"

#include <ctype.h>

enum { SHADOW_ALIGN = 32 };

LLVMValueRef shadow_global(struct linearizer *l, LLVMValueRef global)
{
    LLVMValueRef shadow = types_given_shadow(global);
    if (shadow || (shadow = map_get(&l->shadow_globals, global)))
        return shadow;
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    shadow = LLVMAddGlobalInAddressSpace(
        l->p->module, type,
        arena_printf(l->p->arena, "%s.%s.shadow", l->a->request->name, llvm_name(global)),
        LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
    LLVMSetInitializer(shadow, LLVMConstNull(type));
    LLVMSetAlignment(shadow, SHADOW_ALIGN);
    LLVMSetThreadLocalMode(shadow, LLVMGetThreadLocalMode(global));
    map_put(l->p->arena, &l->shadow_globals, global, shadow);
    PUSH(l->p->arena, l->globals, shadow);
    return shadow;
}

static void adopt_shadow(struct linearizer *l, struct value *block, struct value *shadow,
                         struct value *bytes)
{
    struct access access = shadow_access(l, block);
    build_segment(&l->b, OP_ZERO, shadow, NULL, bytes, (struct segment){0, 1, 1, NULL})->access =
        access;
    shadow->def->access = access;
    shadow_set(l, block, shadows_form_for(l->a, block->type, KIND_POINTER), shadow);
    /* A replay may find the tangents of the one before it. */
    if (l->a->request->replays && !access.object->dynamic)
        linearize_overwrite(l, block, bytes);
}

/* Drops what the table knew of the block's bytes. False if the block needs no shadow. */
static bool start_block(struct linearizer *l, struct value *block, struct value *bytes)
{
    const struct object *object = types_pointee(l->a->t, block).object;
    if (object->dynamic) {
        struct value *none = build_zero(&l->b, l->p->ptr);
        l->uses_table = true;
        build_runtime(&l->b, "adcc_table_write",
                      VALUES(build_tape(&l->b), block, none, bytes, none));
    }
    return activity_kinds(l->a, block) && (!object->dynamic || object->reach & REACH_SEEDED);
}

/* A slot of the stack does not outlive the request, so the table is all that a dynamic one needs.
 */
void linearize_alloca(struct linearizer *l, struct op *op)
{
    struct value *block = op->out.at[0], *bytes = op->in.at[0];
    if (!start_block(l, block, bytes) || types_pointee(l->a->t, block).object->dynamic)
        return;
    bool lasts = op->region == l->p->functions.at[0]->body && bytes->constant &&
                 l->a->request->mode == MODE_GRADIENT;
    struct value *shadow = l->forward || lasts ? build_clone(&l->b, op)->out.at[0]
                                               : build_reserve(&l->b, bytes, SHADOW_ALIGN);
    adopt_shadow(l, block, shadow, bytes);
}

static struct op *repeat_call(struct builder *b, const struct op *call)
{
    struct op *copy = build_clone(b, call);
    copy->out.count -= 3 * copy->catches;
    copy->catches = false;
    copy->exit = NULL;
    return copy;
}

static void linearize_allocate(struct linearizer *l, struct op *call)
{
    struct builder *b = &l->b;
    struct value *block = call->out.at[0], *null = build_zero(b, block->type);
    const struct object *object = types_pointee(l->a->t, block).object;
    if (!object->dynamic && !activity_kinds(l->a, block))
        return;
    struct value *failed = build_compare(b, LLVMIntEQ, block, null),
                 *bytes = call_size(&l->b, call);
    if (call->catches)
        failed = build_select(b, call->out.at[1], call->out.at[1], failed);
    bytes = build_select(b, failed, build_size(b, 0), bytes);
    if (!start_block(l, block, bytes))
        return;
    if (!l->forward && !(object->reach & REACH_SEEDED)) {
        adopt_shadow(l, block, build_reserve(b, bytes, SHADOW_ALIGN), bytes);
        return;
    }
    struct op *branch = build_if(b, failed);
    struct builder arm = build_at_end(b, branch->arm[1]);
    struct value *shadow = repeat_call(&arm, call)->out.at[0];
    build_stop(&arm, build_compare(&arm, LLVMIntEQ, shadow, null), "out of memory for a shadow");
    if (object->reach & REACH_SEEDED)
        build_runtime(&arm, "adcc_table_own",
                      VALUES(build_tape(b), shadow, object->dynamic ? bytes : build_size(b, 0)));
    adopt_shadow(l, block, build_merge(b, branch, null, shadow), bytes);
}

/* A reverse sweep that may run again must leave no adjoint in a block that came zeroed. */
static void linearize_allocation(struct linearizer *l, struct op *call)
{
    struct builder *b = &l->b;
    struct value *block = call->out.at[0];
    linearize_allocate(l, call);
    if (call_model(call)->result != 'z' || l->forward || !activity_kinds(l->a, block) ||
        (l->a->request->mode != MODE_SPLIT && !fixed_points_exist(l->p)))
        return;
    struct value *failed = build_compare(b, LLVMIntEQ, block, build_zero(b, block->type));
    linearize_overwrite(l, block, build_select(b, failed, build_size(b, 0), call_size(b, call)));
}

static void linearize_free(struct linearizer *l, struct op *call)
{
    struct value *block = call->in.at[0];
    const struct object *object = types_pointee(l->a->t, block).object;
    bool seeded = object->reach & REACH_SEEDED;
    struct value *shadow = seeded || (l->forward && !object->dynamic) ? mirror_of(l, block) : NULL;
    if (shadow && seeded) {
        build_deferred_call(&l->b, "adcc_table_disown", call, shadow);
    } else if (shadow) {
        struct builder b = build_when(&l->b, has_shadow(l, block));
        repeat_call(&b, call)->in.at[0] = shadow;
    }
}

/* The shadow goes when the block does. One that may be the caller's is left alone. */
static void linearize_later_free(struct linearizer *l, struct op *call)
{
    struct value *block = call->in.at[2];
    const struct object *object = types_pointee(l->a->t, block).object;
    if (!l->forward || object->dynamic || object->reach & REACH_SEEDED ||
        !ir_calls(call, "adcc_tape_defer") || !mirror_of(l, block))
        return;
    struct value *shadow = mirror_of(l, block);
    struct builder b = build_when(&l->b, has_shadow(l, block));
    repeat_call(&b, call)->in.at[2] = shadow;
}

static void linearize_library(struct linearizer *l, struct op *call, const struct model *model)
{
    EACH(i, call->in) {
        struct value *argument = call->in.at[i];
        if (model_argument(model, i) != 'W' || !llvm_is_pointer(argument->type))
            continue;
        struct value *bytes = call_size(&l->b, call);
        unsigned kinds = cell_active(place_cell(types_pointee(l->a->t, argument))) & KIND_REAL;
        if (bytes || kinds)
            linearize_overwrite(l, argument, bytes ? bytes : build_size(&l->b, kind_width(kinds)));
    }
    if (isdigit((unsigned char)model->result) && call->out.count &&
        activity_kinds(l->a, call->out.at[0])) {
        struct value *result = call->out.at[0];
        shadow_set(l, result, shadows_form_for(l->a, result->type, KIND_POINTER),
                   mirror_by_distance(l, result, call->in.at[model->result - '0']));
    }
}

/* Copying the bytes to themselves tells the table of their shadow, which the pointers that an inner
 * table gives out know nothing of. */
static void linearize_share(struct linearizer *l, const struct op *call)
{
    const struct object *object = nesting_shared(l->a, call);
    struct value *const *in = call->in.at, *address = in[SHARE_SHADOW];
    struct value *home =
        object->dynamic && object->reach & REACH_SEEDED ? mirror_of(l, address) : NULL;
    if (home)
        build_runtime(&l->b, "adcc_table_copy",
                      VALUES(build_tape(&l->b), address, home, address, home, in[SHARE_BYTES],
                             in[SHARE_TAGS], in[SHARE_PERIOD]));
    l->uses_table |= home != NULL;
}

void linearize_modelled(struct linearizer *l, struct op *call)
{
    const struct model *model = call_model(call);
    if (julia_op(call))
        linearize_collected(l, call);
    else if (device_is_barrier(call) || device_is_shuffle(call))
        linearize_warp(l, call);
    else if (model->kind == MODEL_ALLOCATE)
        linearize_allocation(l, call);
    else if (model->kind == MODEL_FREE)
        linearize_free(l, call);
    else if (nesting_shared(l->a, call))
        linearize_share(l, call);
    else if (call_frees_later(call))
        linearize_later_free(l, call);
    else
        linearize_library(l, call, model);
}
