/* Barriers and shuffles of device code. */
#include "linearize/linearizer.h"

#include "spaces/device.h"

/* Has the reverse sweep call `target` with the operands of `call`. */
static struct op *undo_with(struct linearizer *l, LLVMValueRef target, const struct op *call)
{
    struct op *undo = build_op(&l->b, OP_UNDO, call->in.at, call->in.count);
    undo->target = target;
    undo->linear = true;
    return undo;
}

/* The tangent passes through a slot, in which the reverse sweep sends the adjoints back. Every lane
 * takes part in that, whether or not it has an adjoint of its own. */
static struct value *transposable_shuffle(struct linearizer *l, const struct op *call,
                                          struct value *tangent)
{
    struct builder start = build_at_start(l->p, l->b.region->function->body), *b = &l->b;
    unsigned bytes = ir_bytes(l->p, tangent->type);
    struct value *slot = build_value(&start, LLVMAlloca, l->p->ptr, VALUES(build_size(b, bytes)));
    slot->def->align = bytes;
    build_store(&start, build_zero(b, tangent->type), slot, bytes);
    build_store(b, tangent, slot, bytes);
    const char *name =
        bytes == sizeof(float) ? "adcc_device_unshuffle_float" : "adcc_device_unshuffle_double";
    undo_with(l, runtime_function(l->p, name), call)->in.at[0] = slot;
    struct value *moved = build_load(b, tangent->type, slot, bytes);
    moved->linear = moved->def->linear = true;
    return moved;
}

static void linearize_shuffle(struct linearizer *l, const struct op *call)
{
    struct value *result = call->out.at[0];
    struct value *tangent = activity_kinds(l->a, result) ? tangent_of(l, call->in.at[0]) : NULL;
    if (!tangent)
        return;
    if (l->forward) {
        struct op *same = build_clone(&l->b, call);
        same->in.at[0] = tangent;
        tangent = same->out.at[0];
        same->linear = tangent->linear = true;
    } else {
        tangent = transposable_shuffle(l, call, tangent);
    }
    shadow_set(l, result, shadows_form_for(l->a, result->type, kind_of_type(result->type)),
               tangent);
}

void linearize_warp(struct linearizer *l, struct op *call)
{
    if (device_is_shuffle(call))
        linearize_shuffle(l, call);
    else if (!l->forward)
        undo_with(l, call->target, call);
}
