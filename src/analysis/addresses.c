/* Where computed addresses point. LLVM writes `s->array[i]` as (s + i * size) + offset; reading
 * that as (s + offset) + i * size keeps the members before the array out of its fold. */
#include "analysis/types.h"

static bool is_constant_step(const struct op *op)
{
    return op->code == LLVMGetElementPtr && op->in.count == 2 && op->in.at[1]->constant;
}

static bool is_indexing(const struct op *op)
{
    return op && op->code == LLVMGetElementPtr && op->in.count == 2 && !op->in.at[1]->constant;
}

static void note_all(struct types *t, const value_list *values)
{
    EACH(i, *values)
        if (is_indexing(values->at[i]->def))
            map_add(t->p->arena, &t->pointed, values->at[i]);
}

void types_note_pointers(struct types *t, const struct op *op)
{
    if (!is_constant_step(op))
        note_all(t, &op->in);
    if (!op->next)
        note_all(t, &op->region->yields);
    for (unsigned i = 0; i < 2 && op->arm[i]; i++)
        note_all(t, &op->arm[i]->yields);
}

/* C does not allow an index into an array member to be negative. */
static bool index_is_forward(const struct op *gep, unsigned position)
{
    LLVMGEPNoWrapFlags flags = gep->verbatim ? LLVMGEPGetNoWrapFlags(gep->source) : 0;
    return flags & LLVMGEPFlagNUW || (position > 1 && flags & LLVMGEPFlagInBounds) ||
           types_is_natural(gep->in.at[position]);
}

static struct place apply_indices(struct types *t, const struct op *gep, struct place place)
{
    for (unsigned i = 1; i < gep->in.count; i++) {
        int64_t index = 0, member = 0;
        uint64_t size = ir_gep_scale(t->p, gep, i, &member);
        int64_t step = (int64_t)types_stride(t, gep->in.at[i], &index);
        if (step) {
            index = (index % step + step) % step;
            objects_fold(&t->objects, place, (uint64_t)step * size, index_is_forward(gep, i));
        }
        place = objects_step(&t->objects, place, member + (int64_t)((uint64_t)index * size));
    }
    return place;
}

void types_address(struct types *t, struct op *op)
{
    if ((is_indexing(op) && !map_get(&t->pointed, op->out.at[0])) || types_address_prefix(t, op))
        return;
    const struct op *inner = is_constant_step(op) ? op->in.at[0]->def : NULL;
    struct place place = types_pointee(t, (is_indexing(inner) ? inner : op)->in.at[0]);
    objects_fold(&t->objects, place, ir_calls(op, "llvm.ptrmask."), false);
    if (op->code == LLVMGetElementPtr)
        place = apply_indices(t, op, place);
    if (is_indexing(inner))
        place = apply_indices(t, inner, place);
    objects_unify(&t->objects, types_pointee(t, op->out.at[0]), place);
}
