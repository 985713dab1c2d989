/* LLVM turns a loop that fills scratch memory from an array into memcpy. Inside other loops this
 * turns it back, since only loads and stores can be run in lanes. */
#include "loops/nest.h"

#include "analysis/moves.h"

/* The float that every byte of the object is part of, or NULL. */
static LLVMTypeRef element_of(const struct program *p, const struct object *object)
{
    unsigned kinds = 0;
    EACH(i, object->cells)
        kinds |= cell_kinds(object->cells.at[i]);
    return kinds & ~KIND_REAL || !object->period ? NULL : kind_real_type(p, kinds);
}

/* An access names one place, so that place must stand for every element from there on. */
static bool covers_elements(struct access access, unsigned size)
{
    return access.object->period == size && access.offset >= access.object->fold_start;
}

static bool expand(struct nest *n, struct op *copy)
{
    const struct object *object = copy->access.object;
    bool whole =
        copy->code != OP_COPY || (copy->linear && copy->segment.length == copy->segment.period);
    if (!object || !object->allocation || !whole ||
        object->group == copy->source_access.object->group)
        return false;
    LLVMTypeRef type = element_of(n->p, object);
    unsigned size = type ? ir_bytes(n->p, type) : 0;
    const struct poly *count =
        size ? poly_divide(&n->g, poly_of(&n->g, copy->in.at[2]), size) : NULL;
    if (!count || !covers_elements(copy->access, size) ||
        !covers_elements(copy->source_access, size))
        return false;
    struct builder b = build_before(n->p, copy);
    struct value *trips = poly_build(&n->g, &b, count);
    b = build_when(&b, build_compare(&b, LLVMIntNE, trips, build_size(&b, 0)));
    b = build_at_end(&b, build_loop(&b, trips)->arm[0]);
    struct value *offset = build_binary(&b, LLVMMul, b.region->params.at[0], build_size(&b, size));
    struct value *element = build_load(&b, type, build_offset(&b, copy->in.at[1], offset), 1);
    element->linear = element->def->linear = copy->linear;
    element->def->access = copy->source_access;
    build_store(&b, element, build_offset(&b, copy->in.at[0], offset), 1)->access = copy->access;
    return true;
}

void expand_copies(struct nest *n)
{
    op_list copies = {0};
    WALK(op, n->function->body)
        if (op->region->loop_depth && (op->code == OP_COPY || is_memory_copy(op)))
            PUSH(&n->arena, copies, op);
    EACH(i, copies)
        if (expand(n, copies.at[i]))
            ir_remove(copies.at[i]);
}
