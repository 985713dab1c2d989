/* Shadows of loads, stores and copies. Mirrors are written before the primal, so that a shadow
 * that is the primal itself ends with the primal's value. A run that holds floats at some times
 * and pointers at others is cleared both ways: forwards of the pointer, backwards of the adjoint.
 */
#include "linearize/linearizer.h"

#include "analysis/moves.h"
#include "analysis/opaque.h"

static const char no_shadow[] = "active data is stored through a pointer whose shadow is null or "
                                "is the pointer itself";

struct access shadow_access(struct linearizer *l, struct value *address)
{
    struct place place = types_pointee(l->a->t, address);
    return (struct access){PLANE_SHADOW, place.object, place.offset};
}

/* An access that happens even if the shadow is the primal. */
static struct access mirror_access(struct linearizer *l, struct value *address)
{
    struct access access = shadow_access(l, address);
    access.plane = activity_doubts(l->a, address) ? PLANE_EITHER : PLANE_SHADOW;
    return access;
}

static struct value *mirror_or_self(struct linearizer *l, struct value *pointer)
{
    struct value *mirror = mirror_of(l, pointer);
    return mirror ? mirror : pointer;
}

static bool is_dynamic(struct linearizer *l, struct value *address)
{
    return types_pointee(l->a->t, address).object->dynamic;
}

/* Only the caller's shadows hold anything that the table does not. */
static struct value *home_of(struct linearizer *l, struct value *address)
{
    l->uses_table = true;
    return types_pointee(l->a->t, address).object->reach & REACH_SEEDED ? mirror_or_self(l, address)
                                                                        : address;
}

static struct value *origins_buffer(struct linearizer *l, unsigned bytes)
{
    struct builder start = build_at_start(l->p, l->b.region->function->body);
    struct value *buffer =
        build_value(&start, LLVMAlloca, l->p->ptr, VALUES(build_size(&start, 8 * (uint64_t)bytes)));
    buffer->def->align = 8;
    return buffer;
}

static struct value *at(struct linearizer *l, struct value *pointer, uint64_t offset)
{
    return build_offset(&l->b, pointer, build_size(&l->b, offset));
}

/* A shadow need not be aligned as its primal is, beyond what its elements require. */
static unsigned shadow_align(const struct op *op, unsigned width)
{
    return MAX(1, MIN(op->align, width));
}

/* Opens a branch for when the pointer has a shadow, if that is in doubt. */
static struct op *enter_if_shadowed(struct linearizer *l, struct value *pointer)
{
    struct value *condition = has_shadow(l, pointer);
    struct op *branch = condition->constant ? NULL : build_if(&l->b, condition);
    if (branch)
        l->b = build_at_end(&l->b, branch->arm[0]);
    return branch;
}

static void leave(struct linearizer *l, struct op *branch)
{
    if (branch)
        l->b = build_after(l->p, branch);
}

static bool lane_is_active(struct place place, unsigned lane, unsigned kind)
{
    unsigned width = kind_width(kind);
    return cell_active(place_cell(place_plus(place, (int64_t)lane * width + (width - 1) / 2))) &
           kind;
}

/* The end of the lanes from `first` on that are all active, or all not. */
static unsigned same_lanes(struct place place, unsigned first, struct form form)
{
    unsigned end = first + 1;
    while (end < llvm_lanes(form.type) &&
           lane_is_active(place, end, form.kind) == lane_is_active(place, first, form.kind))
        end++;
    return end;
}

static struct value *load_tangent(struct linearizer *l, const struct op *op, struct form form,
                                  struct value *mirror)
{
    struct place place = types_pointee(l->a->t, op->in.at[0]);
    unsigned width = kind_width(form.kind);
    struct op *branch = enter_if_shadowed(l, op->in.at[0]);
    struct value *tangent = NULL;
    for (unsigned first = 0, end; first < llvm_lanes(form.type); first = end) {
        end = same_lanes(place, first, form);
        if (!lane_is_active(place, first, form.kind))
            continue;
        struct value *part =
            build_load(&l->b, lanes_of(form.element, end - first),
                       at(l, mirror, (uint64_t)first * width), shadow_align(op, width));
        part->linear = part->def->linear = true;
        part->def->access = shadow_access(l, op->in.at[0]);
        tangent = insert_lanes(l, tangent, part, first, form.type);
    }
    leave(l, branch);
    return branch && tangent ? build_merge(&l->b, branch, tangent, build_zero(&l->b, form.type))
                             : tangent;
}

/* A null shadow stands for the primal. */
static struct value *load_mirror(struct linearizer *l, const struct op *op, struct value *mirror)
{
    struct builder *b = &l->b;
    struct value *result = op->out.at[0];
    struct value *loaded = build_load(b, result->type, mirror, shadow_align(op, 8));
    loaded->def->access = mirror_access(l, op->in.at[0]);
    if (!activity_doubts(l->a, result))
        return loaded;
    unsigned bytes = ir_bytes(l->p, result->type);
    LLVMTypeRef type = llvm_is_pointer(result->type) ? result->type
                       : bytes % 8 ? LLVMIntTypeInContext(l->p->context, 8 * bytes)
                                   : lanes_of(l->p->i64, bytes / 8);
    loaded = build_reinterpret(b, loaded, type);
    struct value *null = build_compare(b, LLVMIntEQ, loaded, build_zero(b, type));
    return build_reinterpret(b, build_select(b, null, build_reinterpret(b, result, type), loaded),
                             result->type);
}

void linearize_load(struct linearizer *l, struct op *op)
{
    struct builder *b = &l->b;
    struct value *address = op->in.at[0], *result = op->out.at[0];
    struct form form = shadows_form(l->a, result);
    if (form.sort == FORM_NONE)
        return;
    if (is_dynamic(l, address)) {
        unsigned bytes = ir_bytes(l->p, result->type);
        struct value *buffer = origins_buffer(l, bytes), *home = home_of(l, address);
        form = shadows_form_for(l->a, result->type, KIND_ALL);
        build_runtime(b, "adcc_table_read",
                      VALUES(build_tape(b), address, home, build_size(b, bytes), buffer,
                             known_tags(l, address, bytes), build_size(b, bytes)));
        shadow_set(l, result, form, build_load(b, form.type, buffer, 8));
        return;
    }
    struct value *mirror = mirror_of(l, address);
    if (mirror && form.sort != FORM_ORIGINS)
        shadow_set(l, result, form,
                   form.sort == FORM_MIRROR ? load_mirror(l, op, mirror)
                                            : load_tangent(l, op, form, mirror));
}

static void store_origins(struct linearizer *l, struct value *value, struct value *address)
{
    struct builder *b = &l->b;
    struct place place = types_pointee(l->a->t, address);
    unsigned bytes = ir_bytes(l->p, value->type);
    struct value *origins = shadow_as(l, value, shadows_form_for(l->a, value->type, KIND_ALL));
    struct value *home = home_of(l, address), *buffer = build_zero(b, l->p->ptr);
    if (!origins && home != address && !(place.object->reach & REACH_LIBRARY) &&
        (llvm_is_pointer(value->type) || types_kinds(l->a->t, value) == KIND_INTEGER))
        origins = box_mirror(l, value);
    if (origins)
        build_store(b, origins, buffer = origins_buffer(l, bytes), 8);
    build_runtime(b, "adcc_table_write",
                  VALUES(build_tape(b), address, home, build_size(b, bytes), buffer));
}

/* `period` is 0 for a range that the run's offsets cover whole. */
static struct op *run_op(struct linearizer *l, unsigned code, struct value *to, struct value *from,
                         struct value *bytes, struct run run, uint64_t period, bool linear)
{
    struct segment segment = {run.offset, run.length, period,
                              linear ? shadows_element(l->a, run.kinds) : NULL};
    return build_segment(&l->b, code, to, from, bytes, segment);
}

static void clear_run(struct linearizer *l, struct value *address, struct value *bytes,
                      struct run run, uint64_t period, bool linear)
{
    run_op(l, OP_ZERO, mirror_of(l, address), NULL, bytes, run, period, linear)->access =
        shadow_access(l, address);
}

/* Whether a mirror may be left in the run, where a float's adjoint is to start from zero. */
static bool hides_mirror(struct linearizer *l, struct value *address, struct run run)
{
    return run.mirrored && run.kinds & KIND_LINEAR && !l->forward &&
           !(types_pointee(l->a->t, address).object->reach & REACH_SEEDED);
}

static void store_tangent(struct linearizer *l, const struct op *op, struct value *tangent,
                          struct form form)
{
    struct place place = types_pointee(l->a->t, op->in.at[1]);
    unsigned width = kind_width(form.kind);
    for (unsigned first = 0, end; first < llvm_lanes(form.type); first = end) {
        end = same_lanes(place, first, form);
        if (!lane_is_active(place, first, form.kind))
            continue;
        struct value *part =
            build_slice(&l->b, tangent, (int)first, lanes_of(form.element, end - first));
        struct op *store =
            build_store(&l->b, part, at(l, mirror_of(l, op->in.at[1]), (uint64_t)first * width),
                        shadow_align(op, width));
        store->linear = true;
        store->access = shadow_access(l, op->in.at[1]);
    }
}

static void store_mirror(struct linearizer *l, const struct op *op, struct value *value,
                         struct run run)
{
    struct builder *b = &l->b;
    unsigned bytes = ir_bytes(l->p, value->type);
    if (run.length != bytes)
        value = build_slice(b, build_reinterpret(b, value, lanes_of(l->p->i8, bytes)),
                            (int)run.offset, lanes_of(l->p->i8, (unsigned)run.length));
    build_store(b, value, at(l, mirror_of(l, op->in.at[1]), run.offset),
                run.offset ? 1 : shadow_align(op, 8))
        ->access = shadow_access(l, op->in.at[1]);
}

static void stop_without_shadow(struct linearizer *l, struct op *branch, struct value *lost)
{
    if (!branch || l->a->request->runtime_activity)
        return;
    struct builder b = build_at_end(&l->b, branch->arm[1]);
    build_stop(&b, lost ? lost : build_int(&b, l->p->i1, 1),
               arena_printf(l->p->arena, "%s: %s", diag_place(l->p->arena, b.source), no_shadow));
}

void linearize_store(struct linearizer *l, struct op *op)
{
    struct value *value = op->in.at[0], *address = op->in.at[1];
    if (llvm_is_float(value->type) && op_writes_constants(op))
        value = activity_kinds(l->a, value) & KIND_POINTER ? value : build_zero(&l->b, value->type);
    if (is_dynamic(l, address)) {
        store_origins(l, value, address);
        return;
    }
    struct value *bytes = build_size(&l->b, ir_bytes(l->p, value->type));
    run_list runs =
        shadows_runs(l->a, types_pointee(l->a->t, address), ir_bytes(l->p, value->type));
    if (!runs.count || !mirror_of(l, address))
        return;
    unsigned kinds = 0;
    EACH(i, runs)
        kinds |= runs.at[i].kinds;
    unsigned own = activity_kinds(l->a, value) & kinds;
    /* An inactive float is stored as a zero of its own type, which loop transformations can read.
     */
    struct form form = shadows_form_for(
        l->a, value->type,
        own || !llvm_is_float(value->type) ? own : kind_of_type(value->type) & kinds);
    struct value *shadow = shadow_as(l, value, form), *lost = NULL;
    if (shadow && form.sort == FORM_MIRROR && llvm_is_pointer(value->type) &&
        llvm_lanes(value->type) == 1)
        lost = build_compare(&l->b, LLVMIntNE, shadow, value);
    struct op *branch = enter_if_shadowed(l, address);
    EACH(i, runs) {
        struct run run = runs.at[i];
        bool shared = run.kinds & KIND_LINEAR && run.mirrored;
        if (run.kinds & KIND_LINEAR && !(run.kinds & form.kind & KIND_LINEAR))
            clear_run(l, address, bytes, run, 0, true);
        if (run.mirrored && (!shared || form.sort == FORM_MIRROR))
            store_mirror(l, op, shadow && form.sort == FORM_MIRROR && run.kinds ? shadow : value,
                         run);
        else if (hides_mirror(l, address, run))
            clear_run(l, address, bytes, run, 0, false);
    }
    if (form.sort == FORM_TANGENT)
        store_tangent(l, op, shadow ? shadow : build_zero(&l->b, form.type), form);
    leave(l, branch);
    if (shadow)
        stop_without_shadow(l, branch, lost);
}

static void overwrite_run(struct linearizer *l, struct value *address, struct value *bytes,
                          struct run run, uint64_t period)
{
    if (run.kinds & KIND_LINEAR)
        clear_run(l, address, bytes, run, period, true);
    if (run.kinds & KIND_LINEAR ? hides_mirror(l, address, run) : run.mirrored)
        clear_run(l, address, bytes, run, period, false);
}

/* The primal stays atomic. Its shadow is loaded and then stored, if the primal was. */
static void linearize_exchange(struct linearizer *l, struct op *op)
{
    struct value *address = op->in.at[0], *old = op->out.at[0];
    struct value *stored[] = {LAST(op->in), address};
    struct op load = *op, store = *op;
    load.code = LLVMLoad;
    store.code = LLVMStore;
    store.in = (value_list){stored, COUNT(stored), COUNT(stored)};
    l->b = build_after(l->p, op);
    linearize_load(l, &load);
    struct form form = shadows_form(l->a, old);
    if (form.sort == FORM_MIRROR && !is_dynamic(l, address) && mirror_of(l, old))
        shadow_set(l, old, form,
                   build_select(&l->b, has_shadow(l, address), mirror_of(l, old), old));
    if (op->code == LLVMAtomicCmpXchg)
        l->b = build_when(&l->b, op->out.at[1]);
    linearize_store(l, &store);
}

static void linearize_sum(struct linearizer *l, struct op *op)
{
    struct value *address = op->in.at[0], *amount = op->in.at[1];
    struct value *tangent = llvm_is_float(amount->type) ? tangent_of(l, amount) : NULL;
    if (!tangent || !cell_active(place_cell(types_pointee(l->a->t, address))))
        return;
    if (LLVMGetAtomicRMWBinOp(op->source) == LLVMAtomicRMWBinOpFSub)
        tangent = build_negate(&l->b, tangent);
    struct op *branch = enter_if_shadowed(l, address);
    struct op *sum = build_op(&l->b, OP_ACCUMULATE, VALUES(tangent, mirror_or_self(l, address)));
    sum->atomic = true;
    sum->align = op->align;
    sum->access = shadow_access(l, address);
    leave(l, branch);
    stop_without_shadow(l, branch, NULL);
}

/* Any other atomic update of active data has been refused. */
void linearize_atomic(struct linearizer *l, struct op *op)
{
    if (!is_exchange(op))
        linearize_sum(l, op);
    else if (!op->region->function->threaded && !l->p->spaces)
        linearize_exchange(l, op);
}

void linearize_overwrite(struct linearizer *l, struct value *address, struct value *bytes)
{
    struct builder *b = &l->b;
    struct place place = types_pointee(l->a->t, address);
    bytes = build_resize(b, bytes, l->p->i64, false);
    if (place.object->dynamic) {
        struct value *home = home_of(l, address);
        build_runtime(b, "adcc_table_write",
                      VALUES(build_tape(b), address, home, bytes, build_zero(b, l->p->ptr)));
        return;
    }
    int64_t known = INT64_MAX;
    ir_integer(bytes, &known);
    uint64_t period = place.object->period;
    uint64_t header = place.offset < place.object->fold_start
                          ? (uint64_t)(place.object->fold_start - place.offset)
                          : 0;
    if (!period || (uint64_t)known <= header + period)
        header = (uint64_t)known;
    run_list once = shadows_runs(l->a, place, header);
    run_list repeated = shadows_runs(l->a, place_plus(place, (int64_t)header),
                                     header == (uint64_t)known ? 0 : period);
    if ((!once.count && !repeated.count) || !mirror_of(l, address))
        return;
    struct op *branch = enter_if_shadowed(l, address);
    EACH(i, once)
        overwrite_run(l, address, bytes, once.at[i], 0);
    EACH(i, repeated) {
        repeated.at[i].offset += header;
        overwrite_run(l, address, bytes, repeated.at[i], period);
    }
    leave(l, branch);
}

void linearize_overwrite_float(struct linearizer *l, struct value *address, struct value *offset,
                               LLVMTypeRef type)
{
    struct builder *b = &l->b;
    uint64_t width = ir_bytes(l->p, type);
    if (is_dynamic(l, address)) {
        struct value *home = build_offset(b, home_of(l, address), offset);
        build_runtime(b, "adcc_table_write",
                      VALUES(build_tape(b), build_offset(b, address, offset), home,
                             build_size(b, width), build_zero(b, l->p->ptr)));
    } else if (mirror_of(l, address)) {
        struct op *branch = enter_if_shadowed(l, address);
        build_segment(b, OP_ZERO, build_offset(b, mirror_of(l, address), offset), NULL,
                      build_size(b, width), (struct segment){0, width, 0, type})
            ->access = shadow_access(l, address);
        leave(l, branch);
    }
}

static void copy_runs(struct linearizer *l, const struct op *op, run_list runs,
                      struct value *source)
{
    const struct flow *flow = map_get(&l->a->t->flow_of, op);
    struct value *to = op->in.at[0], *from = op->in.at[1], *bytes = op->in.at[2];
    uint64_t period = flow->repeats ? flow->bytes : 0;
    EACH(i, runs) {
        struct run run = runs.at[i];
        bool linear = run.kinds & KIND_LINEAR;
        if (linear && !source) {
            clear_run(l, to, bytes, run, period, true);
            continue;
        }
        struct op *copy = run_op(l, OP_COPY, mirror_of(l, to), source ? source : from, bytes, run,
                                 period, linear);
        copy->apart = !ir_calls(op, "llvm.memmove.") &&
                      op->access.object->group != op->source_access.object->group;
        copy->access = shadow_access(l, to);
        copy->source_access = source ? shadow_access(l, from) : op->source_access;
    }
}

void linearize_copy(struct linearizer *l, struct op *op)
{
    struct builder *b = &l->b;
    struct value *to = op->in.at[0], *from = op->in.at[1];
    const struct flow *flow = map_get(&l->a->t->flow_of, op);
    bool supplies = !op_writes_constants(op) || shadows_copy_runs(l->a, flow, true).count;
    if (is_dynamic(l, to) && is_dynamic(l, from) && supplies) {
        uint64_t period = MAX(flow->bytes, 1);
        struct value *home = home_of(l, to), *shadow = home_of(l, from);
        struct value *bytes = build_resize(b, op->in.at[2], l->p->i64, false);
        build_runtime(b, "adcc_table_copy",
                      VALUES(build_tape(b), to, home, from, shadow, bytes,
                             known_tags(l, from, period), build_size(b, period)));
        return;
    }
    if (is_dynamic(l, to)) {
        linearize_overwrite(l, to, op->in.at[2]);
        return;
    }
    run_list supplied = shadows_copy_runs(l->a, flow, true),
             rest = shadows_copy_runs(l->a, flow, false);
    if ((!supplied.count && !rest.count) || !mirror_of(l, to))
        return;
    struct value *source = supplied.count && !is_dynamic(l, from) ? mirror_of(l, from) : NULL;
    struct op *branch = enter_if_shadowed(l, to);
    copy_runs(l, op, rest, NULL);
    struct op *inner = source ? enter_if_shadowed(l, from) : NULL;
    copy_runs(l, op, supplied, source);
    if (inner) {
        l->b = build_at_end(b, inner->arm[1]);
        copy_runs(l, op, supplied, NULL);
    }
    leave(l, branch ? branch : inner);
    if (source && branch) {
        /* An empty container may have no storage, and so no shadow. */
        l->b = build_at_end(b, branch->arm[1]);
        struct value *empty =
            build_compare(b, LLVMIntEQ, op->in.at[2], build_zero(b, op->in.at[2]->type));
        stop_without_shadow(l, branch,
                            build_binary(b, LLVMAnd, build_not(b, empty), has_shadow(l, from)));
    }
}
