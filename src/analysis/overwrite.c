/* The entry's operations are numbered in order, and a callee's all happen between its first and its
 * last call. Each write is filed under keys: its cells or its whole object, and its type if it is
 * in the external group. A load is overwritten if a write under one of its keys falls between the
 * start of the loops around it and the place where it would be repeated. */
#include "analysis/memory.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/opaque.h"
#include "analysis/tbaa.h"
#include "ir/build.h"
#include "parallel/mpi.h"
#include "reverse/snapshots.h"

#include <limits.h>

struct span {
    unsigned first, last;
};

struct writes {
    VEC(unsigned) times; /* in the entry, ascending */
    struct span callees;
};

struct timeline {
    struct activities *a;
    struct arena arena;
    struct span *ops, *functions;
    struct map writes, frees, logged;
    unsigned now;
    /* Keys: any write to the external group, one with no type, one by a library. */
    char external, untyped, library;
};

static void number(struct timeline *s, struct region *region)
{
    EACH_OP(op, region) {
        s->ops[op->id].first = ++s->now;
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            number(s, op->arm[i]);
        s->ops[op->id].last = s->now;
    }
}

static bool widen(struct span *span, struct span by)
{
    struct span old = *span;
    *span = old.last ? (struct span){MIN(old.first, by.first), MAX(old.last, by.last)} : by;
    return span->first != old.first || span->last != old.last;
}

/* The outermost loop around the operation that lies inside `scope`, or else the operation. */
static const struct op *repeater(const struct op *op, const struct region *scope)
{
    const struct op *found = op;
    for (const struct region *r = op->region; r != scope && r->owner; r = ir_parent(r))
        found = ir_is_loop_body(r) ? r->owner : found;
    return found;
}

static void place_callees(struct timeline *s, const struct function *f)
{
    WALK(op, f->body)
        if (op->callee && !op->callee->forward &&
            widen(&s->functions[op->callee->id],
                  f->id ? s->functions[f->id] : s->ops[repeater(op, NULL)->id]))
            place_callees(s, op->callee);
}

static void record(struct timeline *s, struct map *map, const void *key, const struct op *op)
{
    struct writes *writes = map_get(map, key);
    if (!writes)
        map_put(&s->arena, map, key, writes = NEW(&s->arena, struct writes));
    unsigned function = op->region->function->id;
    if (function)
        widen(&writes->callees, s->functions[function]);
    else if (!writes->times.count || LAST(writes->times) != s->ops[op->id].first)
        PUSH(&s->arena, writes->times, s->ops[op->id].first);
}

static void record_type(struct timeline *s, const struct object *object, const struct op *op)
{
    if (object->group != GROUP_EXTERNAL)
        return;
    const void *type = op->code == LLVMStore ? tbaa_type(op) : NULL;
    record(s, &s->writes, &s->external, op);
    record(s, &s->writes, type ? type : &s->untyped, op);
}

static void record_object(struct timeline *s, const struct object *object, const struct op *op)
{
    record(s, &s->writes, object, op);
    record_type(s, object, op);
}

static void record_reachable(struct timeline *s, struct object *object, const struct op *op,
                             struct map *seen)
{
    if (!map_add(&s->arena, seen, object))
        return;
    record_object(s, object, op);
    EACH(i, object->cells)
        if (cell_target(object->cells.at[i]))
            record_reachable(s, cell_target(object->cells.at[i]), op, seen);
}

static void record_bytes(struct timeline *s, const struct op *op, uint64_t bytes)
{
    struct place place = {op->access.object, op->access.offset};
    for (uint64_t i = 0; i < bytes; i++)
        if (place_cell(place_plus(place, (int64_t)i)))
            record(s, &s->writes, place_cell(place_plus(place, (int64_t)i)), op);
    record_type(s, place.object, op);
}

static void record_free(struct timeline *s, const struct op *op)
{
    const struct object *object = op->access.object;
    bool can_wait = !object->reach && !object->dynamic && op->region->function->active &&
                    !s->a->request->nested && op->in.count <= 3 && !op->catches;
    record(s, can_wait ? &s->frees : &s->writes, object, op);
    if (!can_wait)
        record_type(s, object, op);
}

static void record_call(struct timeline *s, const struct op *call)
{
    enum call_sort sort = call_sort(call);
    const struct model *model = call_model(call);
    if (sort == CALL_LIFTED || sort == CALL_PURE || call_is(call, MODEL_ALLOCATE) ||
        (!model && !call_may_write(call)))
        return;
    struct map seen = {0};
    EACH(i, call->in) {
        if (!llvm_is_pointer(call->in.at[i]->type) || (model && !model_writes(model, i)))
            continue;
        struct object *object = types_pointee(s->a->t, call->in.at[i]).object;
        if (!model)
            record_reachable(s, object, call, &seen);
        else if (model_argument(model, i) != 'o')
            record_object(s, object, call);
    }
    record(s, &s->writes, &s->library, call);
    if (!model) {
        record(s, &s->writes, &s->external, call);
        record(s, &s->writes, &s->untyped, call);
    }
}

static void record_unseen(struct timeline *s, const struct op *call)
{
    struct map seen = {0};
    for (unsigned i = 0; i < MIN(call->in.count, LLVMGetNumArgOperands(call->source)); i++)
        if (llvm_is_pointer(call->in.at[i]->type) && !call_is(call, MODEL_FREE))
            record_reachable(s, types_pointee(s->a->t, call->in.at[i]).object, call, &seen);
    record(s, &s->writes, &s->library, call);
    record(s, &s->writes, &s->external, call);
    record(s, &s->writes, &s->untyped, call);
}

static void record_op(struct timeline *s, const struct op *op)
{
    enum { SHORT_RANGE = 256 };
    int64_t bytes;
    if (call_writes_unseen(op))
        record_unseen(s, op);
    if (op->code == LLVMCall && !op->access.object) {
        if (op->verbatim || (op->target && mpi_model(op->target)))
            record_call(s, op);
    } else if (op->access.plane != PLANE_PRIMAL || op->code == LLVMLoad || op->code == LLVMAlloca ||
               call_is(op, MODEL_ALLOCATE)) {
        return;
    } else if (op->code == LLVMStore && op->access.object->logged && !op->unlogged) {
        if (!op->undoes)
            record(s, &s->logged, op->access.object, op);
    } else if (op->code == LLVMStore) {
        record_bytes(s, op, ir_bytes(s->a->p, op->in.at[0]->type));
    } else if (call_is(op, MODEL_FREE)) {
        record_free(s, op);
    } else if (op->code == LLVMCall && ir_integer(op->in.at[2], &bytes) && bytes <= SHORT_RANGE) {
        record_bytes(s, op, (uint64_t)bytes);
    } else {
        record_object(s, op->access.object, op);
    }
}

static bool happens(const struct map *map, const void *key, struct span window)
{
    const struct writes *writes = key ? map_get(map, key) : NULL;
    if (!writes)
        return false;
    unsigned low = 0, high = writes->times.count;
    while (low < high)
        if (writes->times.at[(low + high) / 2] < window.first)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return (low < writes->times.count && writes->times.at[low] <= window.last) ||
           (writes->callees.last >= window.first && writes->callees.first <= window.last);
}

static struct span window_of(const struct timeline *s, const struct op *load)
{
    const struct function *f = load->region->function;
    if (f->id)
        return (struct span){s->functions[f->id].first, UINT_MAX};
    struct span window = {0, UINT_MAX};
    const struct region *scope = load->region, *twin = scope->undone_by;
    while (scope && !ir_within(twin, scope)) {
        scope = ir_parent(scope);
        window.last = twin->owner && twin->function == f ? s->ops[twin->owner->id].last : UINT_MAX;
        twin = twin->owner ? ir_parent(twin) : twin;
    }
    const struct op *allocation = load->access.object->allocation;
    if (allocation && ir_within(load->region, allocation->region) &&
        (!scope || allocation->region->depth > scope->depth))
        scope = allocation->region;
    window.first = s->ops[repeater(load, scope)->id].first;
    return window;
}

static bool caller_may_overwrite(struct activities *a, const struct object *object)
{
    if (a->request->mode != MODE_SPLIT || (object->group != GROUP_EXTERNAL && !object->reach))
        return false;
    const value_list *params = &a->p->functions.at[0]->body->params;
    bool promised = false;
    for (unsigned i = 0; i < a->t->parameters.count; i++)
        if (llvm_is_pointer(params->at[i]->type) &&
            types_pointee(a->t, params->at[i]).object == object) {
            if (!types_parameter(a->t, params->at[i])->not_overwritten)
                return true;
            promised = true;
        }
    return !promised;
}

static bool is_overwritten(struct timeline *s, const struct op *load, struct span window)
{
    struct object *object = load->access.object;
    bool mirror = load->access.plane != PLANE_PRIMAL;
    /* A logged store has been undone in time, unless it follows the load in the load's region. */
    const struct op *owner = load->region->owner;
    struct span rest = {s->ops[load->id].first, owner ? s->ops[owner->id].last : UINT_MAX};
    if (happens(&s->logged, object, rest) || (mirror && object->logged))
        return true;
    if (object->transient || caller_may_overwrite(s->a, object) ||
        (mirror && object->globals.count) || happens(&s->writes, object, window) ||
        (object->reach & REACH_LIBRARY && happens(&s->writes, &s->library, window)))
        return true;
    for (unsigned i = 0; i < ir_bytes(s->a->p, load->out.at[0]->type); i++) {
        const struct cell *cell = place_cell((struct place){object, load->access.offset + i});
        if (happens(&s->writes, cell, window) || (mirror && cell_active(cell) & KIND_LINEAR))
            return true;
    }
    const void *type = tbaa_type(load);
    return object->group == GROUP_EXTERNAL &&
           (type ? happens(&s->writes, type, window) || happens(&s->writes, &s->untyped, window)
                 : happens(&s->writes, &s->external, window));
}

/* It is judged as a load of the whole object. */
static void judge_snapshot(struct timeline *s, struct op *snapshot)
{
    struct op load = *snapshot;
    const struct object *object = snapshot->source_access.object;
    load.access = snapshot->source_access;
    load.out = snapshot->in;
    struct span window = snapshot->region->undone_by
                             ? window_of(s, &load)
                             : (struct span){s->ops[snapshot->id].first, UINT_MAX};
    snapshot->reloadable = !is_overwritten(s, &load, window);
    EACH(i, object->cells)
        snapshot->reloadable &= !happens(&s->writes, object->cells.at[i], window);
    snapshot->after_free = happens(&s->frees, object, window);
}

void memory_find_reloadable(struct activities *a)
{
    const struct program *p = a->p;
    struct timeline s = {.a = a};
    s.ops = NEW_ARRAY(&s.arena, struct span, p->op_count);
    s.functions = NEW_ARRAY(&s.arena, struct span, p->functions.count);
    number(&s, p->functions.at[0]->body);
    place_callees(&s, p->functions.at[0]);
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (!i || s.functions[i].last)
                record_op(&s, op);
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body) {
            if (is_snapshot(op) &&
                (op->region->undone_by || op->region == p->functions.at[0]->body))
                judge_snapshot(&s, op);
            if (op->code != LLVMLoad || op->linear || !op->access.object || ir_has_effect(op) ||
                !op->region->undone_by)
                continue;
            struct span window = window_of(&s, op);
            op->reloadable = !is_overwritten(&s, op, window);
            op->after_free =
                op->access.plane != PLANE_SHADOW && happens(&s.frees, op->access.object, window);
        }
    arena_release(&s.arena);
}

void memory_defer_frees(struct activities *a)
{
    EACH(i, a->p->functions) {
        VEC(struct op *) frees = {0};
        WALK(op, a->p->functions.at[i]->body)
            if (call_is(op, MODEL_FREE) && op->access.object && op->access.object->kept)
                PUSH(a->p->arena, frees, op);
        EACH(j, frees) {
            struct builder b = build_before(a->p, frees.at[j]);
            build_deferred_call(&b, "adcc_tape_defer", frees.at[j], frees.at[j]->in.at[0]);
            ir_remove(frees.at[j]);
        }
    }
}
