/* A value of the forward sweep is rebuilt once, in the twin of its region, just before the
 * operation there that first needs it. */
#include "reverse/tape.h"

#include "ir/build.h"
#include "ir/simplify.h"
#include "spaces/roots.h"

#include <assert.h>

struct restorer {
    struct layout *layout;
    struct program *p;
    struct map rebuilt;
    struct op **anchors; /* by region: the operation being visited */
};

static struct value *restore(struct restorer *r, struct value *value, const struct region *use);

static struct value *counter_of(struct program *p, struct region *twin)
{
    struct builder before = build_before(p, twin->owner), b = build_at_start(p, twin);
    struct value *last = build_binary(&before, LLVMSub, twin->owner->in.at[0], build_size(&b, 1));
    return twin->twin_counter = build_value(&b, LLVMSub, p->i64, VALUES(last, twin->params.at[0]));
}

static struct value *load_slot(struct builder *b, LLVMTypeRef type, struct value *address)
{
    uint64_t bytes = LLVMABISizeOfType(b->p->layout, type);
    struct value *value =
        build_load(b, roots_slot_type(b->p, type), address, (unsigned)MIN(8, bytes & -bytes));
    value->def->access.plane = PLANE_TAPE;
    return build_cast(b, LLVMAddrSpaceCast, value, type);
}

static struct value *follow_links(struct restorer *r, struct region *twin, struct value *last)
{
    struct builder b = build_at_start(r->p, twin);
    struct value *record = build_carry(&b, twin->owner, restore(r, last, ir_parent(twin)), false);
    twin->yields.at[record->position] = load_slot(&b, r->p->ptr, record);
    return record;
}

static struct value *rebuild(struct restorer *r, struct value *value)
{
    struct region *twin = value->region->undone_by;
    const struct home *home = map_get(&r->layout->homes, value);
    if (plan_is_counter(value))
        return counter_of(r->p, twin);
    if (home && home->alias)
        return restore(r, home->alias, twin);
    if (home && home->last)
        return follow_links(r, twin, home->last);
    struct builder b = {r->p, twin, r->anchors[twin->id], value->def ? value->def->source : NULL};
    if (home)
        return load_slot(&b, value->type, restore(r, home->address, twin));
    assert(value->id >= r->layout->plan->count ||
           plan_fate(r->layout->plan, value) == FATE_RECOMPUTED);
    const struct op *op = value->def;
    struct value **operands = NEW_ARRAY(r->p->arena, struct value *, op->in.count);
    EACH(i, op->in)
        operands[i] = restore(r, op->in.at[i], twin);
    if (op->range) {
        struct value *place = build_offset(&b, restore(r, op->range->origin, twin),
                                           build_reinterpret(&b, operands[0], r->p->i64));
        struct value *element = build_load(&b, value->type, place, 1);
        element->def->access.plane = PLANE_TAPE;
        element->def->from_copy = true;
        return element;
    }
    struct op *copy = build_clone(&b, op);
    copy->in.at = operands;
    return copy->out.at[0];
}

static struct value *restore(struct restorer *r, struct value *value, const struct region *use)
{
    if (plan_in_scope(value, use))
        return value;
    struct value *rebuilt = map_get(&r->rebuilt, value);
    if (!rebuilt)
        map_put(r->p->arena, &r->rebuilt, value, rebuilt = rebuild(r, value));
    return rebuilt;
}

static void restore_all(struct restorer *r, value_list *values, const struct region *use)
{
    EACH(i, *values) {
        struct value *restored = restore(r, values->at[i], use);
        values->at[i] = restored;
    }
}

static void visit(struct restorer *r, struct region *region)
{
    EACH_OP(op, region) {
        r->anchors[region->id] = op;
        restore_all(r, &op->in, region);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            visit(r, op->arm[i]);
    }
    r->anchors[region->id] = NULL;
    restore_all(r, &region->yields, region);
}

void tape_restore(struct layout *layout)
{
    struct program *p = layout->plan->p;
    struct restorer r = {layout, p, {0}, NEW_ARRAY(p->arena, struct op *, p->region_count)};
    EACH(i, p->functions)
        visit(&r, p->functions.at[i]->body);
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            ir_simplify(p, p->functions.at[i]);
}
