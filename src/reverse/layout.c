/* Inner regions are laid out first, and hand up the values that still need a slot. Addresses are
 * ordinary values of the forward sweep, which the reverse sweep recomputes. */
#include "reverse/tape.h"

#include "ir/build.h"
#include "spaces/roots.h"

#include <stdlib.h>

/* More arrays than MOST_ARRAYS would take more registers than vectorising could pay for. */
enum { LARGE_ARM = 24, MOST_ARRAYS = 12, DEEPEST_EXPORT = 6, LINK_BYTES = 8, ARRAY_ALIGN = 32 };

static struct home *new_home(struct layout *l, struct value *value)
{
    struct home *home = NEW(l->plan->p->arena, struct home);
    map_put(l->plan->p->arena, &l->homes, value, home);
    return home;
}

static uint64_t slot_bytes(const struct program *p, const struct value *value)
{
    return LLVMABISizeOfType(p->layout, value->type);
}

static unsigned slot_align(const struct program *p, const struct value *value)
{
    uint64_t bytes = slot_bytes(p, value);
    return (unsigned)MIN(8, bytes & -bytes);
}

/* Puts the slots in an order that aligns them all, and gives their size. */
static uint64_t pack(struct program *p, value_list *slots)
{
    value_list sorted = {0};
    uint64_t bytes = 0;
    for (unsigned align = 8; align; align /= 2)
        EACH(i, *slots)
            if (slot_align(p, slots->at[i]) == align) {
                PUSH(p->arena, sorted, slots->at[i]);
                bytes += slot_bytes(p, slots->at[i]);
            }
    *slots = sorted;
    return bytes;
}

static uint64_t padded(const struct program *p, value_list slots, uint64_t bytes)
{
    uint64_t align = slot_align(p, slots.at[0]);
    return (bytes + align - 1) / align * align;
}

/* A value that is made before the address of its record is stored after that. */
static void store(struct layout *l, struct value *value, struct value *record, uint64_t offset)
{
    struct program *p = l->plan->p;
    struct builder b = value->def ? build_after(p, value->def) : build_at_start(p, value->region);
    if (!value->def && record->def && record->region == value->region)
        b = build_after(p, record->def);
    struct value *address = build_offset(&b, record, build_size(&b, offset));
    build_store(&b, roots_storable(p, value), address, slot_align(p, value))->access.plane =
        PLANE_TAPE;
    new_home(l, value)->address = address;
}

static void store_all(struct layout *l, value_list slots, struct value *record, uint64_t offset)
{
    EACH(i, slots) {
        store(l, slots.at[i], record, offset);
        offset += slot_bytes(l->plan->p, slots.at[i]);
    }
}

static bool is_innermost(const struct region *body)
{
    WALK(op, body)
        if (op->code == OP_LOOP || op->callee)
            return false;
    return true;
}

/* Arrays start at offsets that only the run knows, so an analysis sees their types as one. */
static bool keeps_types_apart(value_list slots)
{
    EACH(i, slots)
        if (i && (!llvm_is_float(slots.at[i]->type) ||
                  llvm_scalar_type(slots.at[i]->type) != llvm_scalar_type(slots.at[0]->type)))
            return false;
    return true;
}

/* Gives the address that the loop's records are found by. */
static struct value *lay_out_counted(struct layout *l, struct op *loop, value_list slots)
{
    struct program *p = l->plan->p;
    struct builder before = build_before(p, loop), inside = build_at_start(p, loop->arm[0]);
    struct value *count = loop->in.at[0], *counter = loop->arm[0]->params.at[0];
    bool arrays = slots.count <= MOST_ARRAYS && is_innermost(loop->arm[0]) &&
                  (!l->plan->nested || keeps_types_apart(slots));
    uint64_t bytes = pack(p, &slots), offset = 0;
    bytes = arrays ? bytes : padded(p, slots, bytes);
    struct value *base = build_reserve(
        &before, build_binary(&before, LLVMMul, count, build_size(&before, bytes)), 8);
    base->def->access.plane = PLANE_TAPE;
    if (!arrays) {
        struct value *step = build_binary(&inside, LLVMMul, counter, build_size(&inside, bytes));
        store_all(l, slots, build_offset(&inside, base, step), 0);
        return base;
    }
    /* The trip count is the reverse loop's too, so it is at hand there. */
    EACH(i, slots) {
        uint64_t size = slot_bytes(p, slots.at[i]);
        struct value *array = build_offset(
            &before, base, build_binary(&before, LLVMMul, count, build_size(&before, offset)));
        struct value *step = build_binary(&inside, LLVMMul, counter, build_size(&inside, size));
        store(l, slots.at[i], build_offset(&inside, array, step), 0);
        offset += size;
    }
    return base;
}

static struct value *lay_out_linked(struct layout *l, struct op *loop, value_list slots)
{
    struct program *p = l->plan->p;
    struct builder b = build_at_start(p, loop->arm[0]);
    struct value *record = build_reserve(&b, build_size(&b, LINK_BYTES + pack(p, &slots)), 8);
    struct value *previous = build_carry(&b, loop, build_zero(&b, p->ptr), false);
    build_store(&b, previous, record, 8)->access.plane = PLANE_TAPE;
    LAST(loop->arm[0]->yields) = record;
    store_all(l, slots, record, LINK_BYTES);
    map_put(p->arena, &l->linked, loop->arm[0], record);
    return new_home(l, record)->last = loop->out.at[previous->position];
}

static struct value *lay_out_arm(struct layout *l, struct region *arm, value_list slots)
{
    struct builder b = build_at_start(l->plan->p, arm);
    struct value *record = build_reserve(&b, build_size(&b, pack(b.p, &slots)), 8);
    store_all(l, slots, record, 0);
    return record;
}

/* Brings a value out of the ifs around it, as far as `scope`. */
static void export(struct layout *l, struct value *value, struct region *scope)
{
    struct program *p = l->plan->p;
    struct builder b = build_at_start(p, scope->function->body);
    if (value->region->depth - scope->depth > DEEPEST_EXPORT) {
        struct value *slot =
            build_value(&b, LLVMAlloca, p->ptr, VALUES(build_size(&b, slot_bytes(p, value))));
        slot->def->align = 8;
        store(l, value, slot, 0);
        return;
    }
    struct value *outer = value, *poison = build_poison(&b, value->type);
    while (outer->region != scope) {
        struct op *branch = outer->region->owner;
        bool first = outer->region == branch->arm[0];
        outer = build_merge(&b, branch, first ? outer : poison, first ? poison : outer);
    }
    new_home(l, value)->alias = outer;
}

static void collect_cached(struct layout *l, const value_list *values, value_list *pending)
{
    EACH(i, *values)
        if (plan_fate(l->plan, values->at[i]) == FATE_CACHED)
            PUSH(l->plan->p->arena, *pending, values->at[i]);
}

static void collect(struct layout *l, struct region *region, value_list *pending);

static void collect_arm(struct layout *l, struct region *arm, value_list *pending)
{
    struct program *p = l->plan->p;
    unsigned mark = pending->count;
    collect(l, arm, pending);
    value_list slots = {pending->at + mark, pending->count - mark, pending->count - mark};
    if (!slots.count)
        return;
    struct region *parent = ir_parent(arm);
    bool in_scope = ir_within(arm->undone_by, parent);
    if (ir_is_loop_body(arm)) {
        struct value *base =
            (arm->owner->counted ? lay_out_counted : lay_out_linked)(l, arm->owner, slots);
        pending->count = mark;
        if (!in_scope)
            PUSH(p->arena, *pending, base);
    } else if (in_scope) {
        EACH(i, slots)
            export(l, slots.at[i], parent);
        pending->count = mark;
    } else if ((arm->loop_depth || arm->function->id) && slots.count * 8 > LARGE_ARM) {
        struct value *record = lay_out_arm(l, arm, slots);
        pending->count = mark;
        PUSH(p->arena, *pending, record);
    }
}

static void collect(struct layout *l, struct region *region, value_list *pending)
{
    collect_cached(l, &region->params, pending);
    EACH_OP(op, region) {
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            collect_arm(l, op->arm[i], pending);
        collect_cached(l, &op->out, pending);
    }
}

struct layout tape_lay_out(const struct plan *plan)
{
    struct layout l = {.plan = plan};
    struct program *p = plan->p;
    EACH(i, p->functions) {
        struct function *f = p->functions.at[i];
        value_list slots = {0};
        collect(&l, f->body, &slots);
        if (!f->reverse)
            continue;
        f->frame_bytes = pack(p, &slots);
        store_all(&l, slots, f->frame, 0);
        new_home(&l, f->frame)->alias = f->reverse->frame;
    }
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (op->code == OP_RESERVE && op->callee) {
                op->in.at[0] = ir_constant(p, LLVMConstInt(p->i64, op->callee->frame_bytes, false));
                op->callee = NULL;
            }
    return l;
}
