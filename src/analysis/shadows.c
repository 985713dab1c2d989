#include "analysis/shadows.h"

#include "analysis/calls.h"
#include "analysis/moves.h"

#include <stdlib.h>

static bool is_single(unsigned kinds)
{
    return !(kinds & (kinds - 1));
}

/* Untyped bytes beside floats in one register are given lanes like theirs. */
static unsigned without_opaque(unsigned kinds)
{
    return kinds & KIND_REAL ? kinds & ~KIND_OPAQUE : kinds;
}

LLVMTypeRef shadows_element(struct activities *a, unsigned kinds)
{
    kinds = without_opaque(kinds & KIND_LINEAR);
    return kinds & KIND_REAL ? kind_real_type(a->p, kinds & -kinds) : a->p->i8;
}

static struct form origins_form(struct activities *a, LLVMTypeRef type)
{
    unsigned bytes = ir_bytes(a->p, type);
    return (struct form){FORM_ORIGINS, 0, a->p->i64,
                         bytes > 1 ? LLVMVectorType(a->p->i64, bytes) : a->p->i64};
}

struct form shadows_form_for(struct activities *a, LLVMTypeRef type, unsigned kinds)
{
    kinds = without_opaque(kinds);
    unsigned bytes = ir_bytes(a->p, type), lanes = bytes / kind_width(kinds);
    if (!kinds)
        return (struct form){FORM_NONE, 0, NULL, NULL};
    if (!is_single(kinds) || bytes % (kinds == KIND_POINTER ? 4 : kind_width(kinds)))
        return origins_form(a, type);
    if (kinds == KIND_POINTER)
        return (struct form){FORM_MIRROR, kinds, NULL, type};
    if (llvm_is_float(type) && kind_of_type(type) == kinds)
        return (struct form){FORM_TANGENT, kinds, llvm_scalar_type(type), type};
    LLVMTypeRef element = shadows_element(a, kinds);
    return (struct form){FORM_TANGENT, kinds, element,
                         lanes > 1 ? LLVMVectorType(element, lanes) : element};
}

struct form shadows_form(struct activities *a, struct value *value)
{
    unsigned kinds = activity_kinds(a, value);
    return kinds && types_value(a->t, value).object->dynamic
               ? origins_form(a, value->type)
               : shadows_form_for(a, value->type, kinds);
}

/* A byte of the caller's that the program never names may be a float. */
static struct run run_of(const struct object *object, struct cell *cell)
{
    bool seeded = object->reach & REACH_SEEDED;
    unsigned kinds = cell ? cell_active(cell) : seeded ? KIND_OPAQUE : 0;
    bool integer = !kinds && seeded && !(object->reach & REACH_LIBRARY);
    return (struct run){0, 1, kinds, kinds & KIND_POINTER || integer};
}

static void extend(struct activities *a, run_list *runs, struct run run)
{
    if (!run.length || (!run.kinds && !run.mirrored))
        return;
    struct run *last = runs->count ? &LAST(*runs) : NULL;
    if (last && last->offset + last->length == run.offset && last->kinds == run.kinds &&
        last->mirrored == run.mirrored)
        last->length += run.length;
    else
        PUSH(a->p->arena, *runs, run);
}

static int by_offset(const void *x, const void *y)
{
    const struct run *first = x, *second = y;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

/* For a range with far more bytes than the object has cells. No cell comes twice in it. */
static run_list sparse_runs(struct activities *a, struct place place, uint64_t bytes)
{
    const struct object *object = place.object;
    run_list cells = {0}, runs = {0};
    EACH(i, object->cells) {
        struct run run = run_of(object, object->cells.at[i]);
        run.offset = (uint64_t)place_distance(place, object->cells.at[i]);
        if (run.offset < bytes)
            PUSH(a->p->arena, cells, run);
    }
    if (cells.count)
        qsort(cells.at, cells.count, sizeof *cells.at, by_offset);
    struct run gap = run_of(object, NULL);
    for (unsigned i = 0; i <= cells.count; i++) {
        gap.length = (i < cells.count ? cells.at[i].offset : bytes) - gap.offset;
        extend(a, &runs, gap);
        if (i < cells.count) {
            extend(a, &runs, cells.at[i]);
            gap.offset = cells.at[i].offset + 1;
        }
    }
    return runs;
}

run_list shadows_runs(struct activities *a, struct place place, uint64_t bytes)
{
    enum { DENSE_RANGE = 4096 };
    place = place_resolve(place);
    if (bytes > DENSE_RANGE)
        return sparse_runs(a, place, bytes);
    run_list runs = {0};
    for (uint64_t i = 0; i < bytes; i++) {
        struct run run = run_of(place.object, place_cell(place_plus(place, (int64_t)i)));
        run.offset = i;
        extend(a, &runs, run);
    }
    return runs;
}

segment_list shadows_floats(struct activities *a, struct place place)
{
    const struct object *object = place.object;
    /* A header of the object, if the place is in one, and then the part that repeats. */
    uint64_t header = !object->period ? INT64_MAX
                      : place.offset < object->fold_start
                          ? (uint64_t)(object->fold_start - place.offset)
                          : 0;
    segment_list floats = {0};
    for (int repeats = 0; repeats <= (object->period != 0); repeats++) {
        uint64_t start = repeats ? header : 0;
        run_list runs =
            shadows_runs(a, place_plus(place, (int64_t)start), repeats ? object->period : header);
        EACH(i, runs) {
            struct run run = runs.at[i];
            /* A period may be shorter than a float. */
            uint64_t length =
                MAX(run.length, kind_width(run.kinds & KIND_REAL & -(run.kinds & KIND_REAL)));
            if (run.kinds & KIND_REAL)
                PUSH(a->p->arena, floats,
                     (struct segment){start + run.offset, length,
                                      repeats ? MAX(object->period, length) : 0,
                                      shadows_element(a, run.kinds)});
        }
    }
    return floats;
}

run_list shadows_copy_runs(struct activities *a, const struct flow *flow, bool supplied)
{
    run_list runs = {0};
    for (uint64_t i = 0; i < flow->bytes; i++) {
        struct place to = place_resolve(place_plus(flow->to, (int64_t)i));
        struct run run = run_of(to.object, place_cell(to));
        unsigned source =
            cell_active(place_cell(place_plus(flow->from, (int64_t)i))) & flow_passes(flow);
        run.offset = i;
        run.kinds &= supplied ? source : ~source;
        run.mirrored &= supplied == (bool)(source & KIND_POINTER);
        extend(a, &runs, run);
    }
    return runs;
}

static bool is_bitwise(const struct op *op)
{
    return op->code == LLVMAnd || op->code == LLVMOr || op->code == LLVMXor;
}

bool shadows_is_bit_trick(struct activities *a, const struct op *op)
{
    struct value *result = op->out.at[0];
    struct form form = shadows_form_for(a, result->type, activity_kinds(a, result));
    if (form.sort != FORM_TANGENT || !(form.kind & (KIND_FLOAT | KIND_DOUBLE)))
        return false;
    if (op->code == LLVMXor)
        return !(activity_kinds(a, op->in.at[0]) && activity_kinds(a, op->in.at[1]));
    return is_bitwise(op) ||
           ((op->code == LLVMAdd || op->code == LLVMSub) &&
            ir_bytes(a->p, llvm_scalar_type(result->type)) == kind_width(form.kind));
}

bool shadows_moves_lanes(struct activities *a, const struct op *op, struct form form)
{
    unsigned width = kind_width(form.kind);
    for (unsigned i = 0; i < ir_bytes(a->p, op->out.at[0]->type); i++) {
        struct byte_source from = move_source(a->p, op, i);
        struct byte_source first = move_source(a->p, op, i - i % width);
        bool active = from.operand >= 0 &&
                      cell_active(value_cell(a, op->in.at[from.operand], from.byte)) & form.kind &&
                      cell_active(value_cell(a, op->out.at[0], i)) & form.kind;
        struct byte_source last = move_source(a->p, op, i - i % width + width - 1);
        if (active && (first.operand != from.operand || last.operand != from.operand ||
                       from.byte % width != i % width || last.byte != first.byte + width - 1))
            return false;
    }
    return true;
}
