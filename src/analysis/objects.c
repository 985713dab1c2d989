#include "analysis/objects.h"

#include <stdlib.h>

uint64_t gcd(uint64_t x, uint64_t y)
{
    return y ? gcd(y, x % y) : x;
}

unsigned kind_of_type(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(llvm_scalar_type(type))) {
    case LLVMHalfTypeKind:
        return KIND_HALF;
    case LLVMBFloatTypeKind:
        return KIND_BFLOAT;
    case LLVMFloatTypeKind:
        return KIND_FLOAT;
    case LLVMDoubleTypeKind:
        return KIND_DOUBLE;
    case LLVMX86_FP80TypeKind:
        return KIND_X87;
    case LLVMFP128TypeKind:
    case LLVMPPC_FP128TypeKind:
        return KIND_QUAD;
    case LLVMPointerTypeKind:
        return KIND_POINTER;
    default:
        return KIND_INTEGER;
    }
}

LLVMTypeRef kind_real_type(const struct program *p, unsigned kinds)
{
    switch (kinds & KIND_REAL) {
    case KIND_HALF:
        return LLVMHalfTypeInContext(p->context);
    case KIND_BFLOAT:
        return LLVMBFloatTypeInContext(p->context);
    case KIND_FLOAT:
        return LLVMFloatTypeInContext(p->context);
    case KIND_DOUBLE:
        return LLVMDoubleTypeInContext(p->context);
    case KIND_X87:
        return LLVMX86FP80TypeInContext(p->context);
    case KIND_QUAD:
        return LLVMFP128TypeInContext(p->context);
    default:
        return NULL;
    }
}

unsigned kind_width(unsigned kind)
{
    return kind & (KIND_X87 | KIND_QUAD)      ? 16
           : kind & KIND_DOUBLE               ? 8
           : kind & KIND_FLOAT                ? 4
           : kind & (KIND_HALF | KIND_BFLOAT) ? 2
                                              : 1;
}

unsigned kind_middle_bit(unsigned kind)
{
    return kind == KIND_DOUBLE ? 26 : kind == KIND_FLOAT ? 11 : kind_width(kind) == 16 ? 40 : 3;
}

struct place objects_new(struct objects *all)
{
    struct object *object = NEW(all->arena, struct object);
    object->id = all->memory.count;
    PUSH(all->arena, all->memory, object);
    return (struct place){object, 0};
}

struct place objects_new_value(struct objects *all, unsigned size, unsigned kind)
{
    struct object *object = NEW(all->arena, struct object);
    object->typed = kind != 0;
    object->size = kind ? 1 : size;
    object->bytes = NEW_ARRAY(all->arena, struct cell, object->size);
    object->bytes->kinds = (unsigned char)kind;
    return (struct place){object, 0};
}

struct place place_plus(struct place place, int64_t bytes)
{
    return (struct place){place.object, (int64_t)((uint64_t)place.offset + (uint64_t)bytes)};
}

static struct place follow_merges(struct place place)
{
    struct object *object = place.object;
    if (object->merged.object) {
        object->merged = follow_merges(object->merged);
        place = place_plus(object->merged, place.offset);
    }
    return place;
}

struct place place_resolve(struct place place)
{
    place = follow_merges(place);
    int64_t period = (int64_t)place.object->period;
    int64_t start = place.object->fold_start == FOLD_ALL ? 0 : place.object->fold_start;
    if (period && place.offset >= place.object->fold_start)
        place.offset = start + (place_plus(place, -start).offset % period + period) % period;
    return place;
}

int64_t place_distance(struct place place, const struct cell *cell)
{
    int64_t distance = cell->offset - place.offset;
    bool repeats = distance < 0 && cell->offset >= place.object->fold_start;
    return repeats ? distance + (int64_t)place.object->period : distance;
}

static const void *key(int64_t offset)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a key, never an address */
    return (const void *)((uintptr_t)offset << 1 | 1);
}

struct cell *place_cell(struct place place)
{
    if (place.object->bytes)
        return &place.object->bytes[place.object->typed ? 0 : place.offset];
    place = place_resolve(place);
    return map_get(&place.object->by_offset, key(place.offset));
}

struct cell *cell_class(struct cell *cell)
{
    while (cell->parent) {
        if (cell->parent->parent)
            cell->parent = cell->parent->parent;
        cell = cell->parent;
    }
    return cell;
}

unsigned cell_kinds(struct cell *cell)
{
    return cell ? cell_class(cell)->kinds : 0;
}

struct object *cell_target(struct cell *cell)
{
    struct place target = cell_class(cell)->target;
    return target.object ? place_resolve(target).object : NULL;
}

static void adopt(struct objects *all, struct place place, struct cell *cell)
{
    cell->offset = place.offset;
    map_put(all->arena, &place.object->by_offset, key(place.offset), cell);
    PUSH(all->arena, place.object->cells, cell);
}

struct cell *objects_cell(struct objects *all, struct place place)
{
    struct cell *cell = place_cell(place);
    if (!cell)
        adopt(all, place_resolve(place), cell = NEW(all->arena, struct cell));
    return cell;
}

static void unite(struct objects *all, struct cell *x, struct cell *y)
{
    x = cell_class(x);
    y = cell_class(y);
    if (x == y)
        return;
    y->parent = x;
    x->kinds |= y->kinds;
    all->changes++;
    if (!x->target.object) {
        x->target = y->target;
    } else if (y->target.object) {
        PUSH(all->arena, all->pending, x->target);
        PUSH(all->arena, all->pending, y->target);
    }
}

/* Files the cells of `from` under `to`, which may be the same object with a new period. */
static void move_cells(struct objects *all, struct object *from, struct place to)
{
    struct cell **cells = from->cells.at;
    unsigned count = from->cells.count;
    from->cells = (__typeof__(from->cells)){0};
    from->by_offset = (struct map){0};
    for (unsigned i = 0; i < count; i++) {
        struct place place = place_resolve(place_plus(to, cells[i]->offset));
        struct cell *there = place_cell(place);
        if (there)
            unite(all, there, cells[i]);
        else
            adopt(all, place, cells[i]);
    }
}

static void fold(struct objects *all, struct object *object, uint64_t stride, int64_t start)
{
    uint64_t period = gcd(object->period, stride);
    start = object->period ? MIN(start, object->fold_start) : start;
    if (!stride || period > INT64_MAX / 2 ||
        (period == object->period && start == object->fold_start))
        return;
    object->fold_start = start;
    object->period = period;
    all->changes++;
    move_cells(all, object, (struct place){object, 0});
}

static void merge(struct objects *all, struct place x, struct place y)
{
    if (x.object == y.object) {
        fold(all, x.object, (uint64_t)llabs(place_plus(x, -y.offset).offset),
             MIN(x.offset, y.offset));
        return;
    }
    if (x.object->cells.count + x.object->globals.count <
        y.object->cells.count + y.object->globals.count) {
        merge(all, y, x);
        return;
    }
    all->changes++;
    struct place origin = place_plus(x, -y.offset);
    int64_t start = y.object->fold_start;
    fold(all, x.object, y.object->period,
         start == FOLD_ALL ? start : place_plus(origin, start).offset);
    y.object->merged = origin;
    x.object->reach |= y.object->reach;
    EACH(i, y.object->globals)
        PUSH(all->arena, x.object->globals, y.object->globals.at[i]);
    move_cells(all, y.object, y.object->merged);
}

static void settle(struct objects *all)
{
    while (all->pending.count) {
        struct place y = place_resolve(POP(all->pending));
        merge(all, place_resolve(POP(all->pending)), y);
    }
}

void objects_unify(struct objects *all, struct place x, struct place y)
{
    merge(all, place_resolve(x), place_resolve(y));
    settle(all);
}

void objects_fold(struct objects *all, struct place place, uint64_t stride, bool upwards)
{
    place = place_resolve(place);
    fold(all, place.object, stride, upwards ? place.offset : FOLD_ALL);
    settle(all);
}

/* A place among the repeats may be any of them, so a step back from it may or may not leave them.
 */
struct place objects_step(struct objects *all, struct place place, int64_t bytes)
{
    place = place_resolve(place);
    int64_t start = place.object->fold_start;
    if (place.offset >= start && place_plus(place, bytes).offset < start)
        objects_fold(all, place, place.object->period, false);
    return place_plus(place, bytes);
}

void objects_mark(struct objects *all, struct place place, uint64_t bytes, unsigned kinds)
{
    for (uint64_t i = 0; i < bytes && !place.object->typed; i++) {
        struct cell *class = cell_class(objects_cell(all, place_plus(place, (int64_t)i)));
        all->changes += (class->kinds & kinds) != kinds;
        class->kinds |= (unsigned char)kinds;
    }
}

struct place objects_target(struct objects *all, struct place place)
{
    struct cell *class = cell_class(objects_cell(all, place));
    if (!class->target.object)
        class->target = objects_new(all);
    return place_resolve(class->target);
}

void objects_link(struct objects *all, struct place from, struct place to, bool starts_pointer)
{
    if (!from.object->typed && !to.object->typed) {
        struct cell *source = objects_cell(all, from);
        unite(all, source, objects_cell(all, to));
        settle(all);
        return;
    }
    unsigned kind = (from.object->typed ? from : to).object->bytes->kinds;
    objects_mark(all, from.object->typed ? to : from, 1, kind);
    if (kind == KIND_POINTER && starts_pointer) {
        struct place target = objects_target(all, from);
        objects_unify(all, target, objects_target(all, to));
    }
}
