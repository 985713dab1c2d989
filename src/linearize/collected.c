/* Shadows of Julia's objects. One comes from the same call as its primal, and is never freed.
 *
 * Julia sets an object's fields right after making it, with no write barrier, and nothing that may
 * collect is allowed in between. So the shadow is made first. Making the primal may then age it,
 * which one barrier undoes. */
#include "linearize/linearizer.h"

#include "spaces/julia.h"

static bool may_hold_references(const struct object *object)
{
    EACH(i, object->cells)
        if (cell_kinds(object->cells.at[i]) & KIND_POINTER)
            return true;
    return false;
}

static struct value *elements_of(struct builder *b, struct value *memory, struct value *bytes)
{
    LLVMTypeRef types[] = {bytes->type, memory->type};
    LLVMValueRef data =
        llvm_declare(b->p->module, "adcc.gc.data", LLVMFunctionType(b->p->ptr, types, 2, false));
    return build_call(b, data, VALUES(bytes, memory))->out.at[0];
}

static struct value *allocate_shadow(struct linearizer *l, struct op *call)
{
    struct builder before = build_before(l->p, call);
    struct value *object = call->out.at[0], *bytes = call->in.at[1];
    struct value *shadow = build_clone(&before, call)->out.at[0];
    bool memory = julia_op(call) == JULIA_MEMORY;
    build_segment(&before, OP_ZERO, memory ? elements_of(&before, shadow, bytes) : shadow, NULL,
                  bytes, (struct segment){0, 1, 1, NULL});
    if (may_hold_references(types_pointee(l->a->t, object).object))
        build_call(&l->b, julia_barrier(l->p->module), VALUES(shadow, object));
    return shadow;
}

static void linearize_allocation(struct linearizer *l, struct op *call)
{
    struct value *block = call->out.at[0], *owner = julia_owner(call);
    if (!activity_kinds(l->a, block))
        return;
    struct value *shadow =
        owner ? elements_of(&l->b, mirror_of(l, owner), call->in.at[0]) : allocate_shadow(l, call);
    shadow->def->access = shadow_access(l, block);
    shadow_set(l, block, shadows_form_for(l->a, block->type, KIND_POINTER), shadow);
}

/* The shadow of the first operand takes its place. A parent's shadow may have been given a child
 * or the child's shadow, so a barrier lists both. */
static void repeat_for_shadow(struct linearizer *l, const struct op *call)
{
    struct value *shadow = mirror_of(l, call->in.at[0]);
    if (!shadow)
        return;
    value_list operands = {0};
    PUSH(l->p->arena, operands, shadow);
    for (unsigned i = 1; i < call->in.count; i++) {
        struct value *child = call->in.at[i], *mirror = mirror_of(l, child);
        PUSH(l->p->arena, operands, child);
        if (mirror)
            PUSH(l->p->arena, operands, mirror);
    }
    build_call(&l->b, call->target, operands.at, operands.count);
}

void linearize_collected(struct linearizer *l, struct op *call)
{
    enum julia_call known = julia_op(call);
    if (julia_allocates(known))
        linearize_allocation(l, call);
    else if (known == JULIA_BARRIER || known == JULIA_HOLD)
        repeat_for_shadow(l, call);
}
