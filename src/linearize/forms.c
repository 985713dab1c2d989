/* Conversions between the forms of a shadow. A tangent or a mirror gets origins by being stored in
 * a box on the tape, and comes back by being loaded from where its origins say. */
#include "linearize/linearizer.h"

#include "analysis/moves.h"
#include "runtime/origins.h"
#include "spaces/spaces.h"

LLVMTypeRef lanes_of(LLVMTypeRef element, unsigned count)
{
    return count > 1 ? LLVMVectorType(element, count) : element;
}

struct value *insert_lanes(struct linearizer *l, struct value *whole, struct value *part,
                           unsigned first, LLVMTypeRef type)
{
    unsigned lanes = llvm_lanes(type), count = llvm_lanes(part->type);
    int *mask = NEW_ARRAY(l->p->arena, int, lanes);
    for (unsigned i = 0; i < lanes; i++)
        mask[i] = i >= first && i - first < count ? (int)(i - first)
                  : whole                         ? (int)(count + i)
                                                  : -1;
    return build_shuffle(&l->b, part, whole, mask, type);
}

struct value *origins_lane(struct linearizer *l, struct value *origins, unsigned byte)
{
    return build_slice(&l->b, origins, (int)byte, l->p->i64);
}

static struct value *box(struct linearizer *l, struct value *content, enum origin_tag tag)
{
    struct builder *b = &l->b;
    unsigned bytes = ir_bytes(l->p, content->type);
    struct value *address =
        l->a->request->nested
            ? build_runtime(b, "adcc_table_box", VALUES(build_tape(b), build_size(b, bytes)))
            : build_reserve(b, build_size(b, bytes), ORIGIN_BOX_ALIGN);
    if (content->linear && !l->forward)
        build_store(b, build_zero(b, content->type), address, 1);
    build_store(b, content, address, 1);
    LLVMValueRef *steps = NEW_ARRAY(l->p->arena, LLVMValueRef, bytes);
    for (unsigned i = 0; i < bytes; i++)
        steps[i] = LLVMConstInt(l->p->i64, (uint64_t)tag << ORIGIN_TAG_SHIFT | i, false);
    struct value *offsets = ir_constant(l->p, bytes > 1 ? LLVMConstVector(steps, bytes) : steps[0]);
    struct value *start = build_cast(b, LLVMPtrToInt, address, l->p->i64);
    l->uses_table = true;
    return build_binary(b, LLVMAdd, build_splat(b, start, offsets->type), offsets);
}

struct value *box_mirror(struct linearizer *l, struct value *mirror)
{
    return box(l, mirror, ORIGIN_MIRROR);
}

static enum origin_tag tag_of(unsigned kind)
{
    return kind & (KIND_FLOAT | KIND_DOUBLE | KIND_X87) ? (enum origin_tag)kind_width(kind)
                                                        : ORIGIN_OPAQUE;
}

static enum origin_tag tag_of_form(struct form form)
{
    return form.sort == FORM_MIRROR ? ORIGIN_MIRROR : tag_of(form.kind);
}

struct value *box_shadow(struct linearizer *l, struct value *shadow, struct form form)
{
    return box(l, shadow, tag_of_form(form));
}

struct value *origins_fit(struct linearizer *l, struct value *origins, struct form form)
{
    struct builder *b = &l->b;
    unsigned end = llvm_lanes(origins->type) - 1;
    struct value *first = origins_lane(l, origins, 0), *last = origins_lane(l, origins, end);
    struct value *tag = build_binary(b, LLVMLShr, first, build_size(b, ORIGIN_TAG_SHIFT));
    struct value *span = build_binary(b, LLVMSub, last, first);
    struct value *typed = build_compare(b, LLVMIntEQ, tag, build_size(b, tag_of_form(form)));
    if (form.sort == FORM_TANGENT)
        typed = build_binary(b, LLVMOr, typed,
                             build_compare(b, LLVMIntULE, tag, build_size(b, ORIGIN_OPAQUE)));
    struct value *whole =
        build_binary(b, LLVMAnd, typed, build_compare(b, LLVMIntEQ, span, build_size(b, end)));
    struct value *any = build_binary(b, LLVMOr, first, last);
    return build_binary(b, LLVMOr, whole, build_compare(b, LLVMIntEQ, any, build_size(b, 0)));
}

struct value *known_tags(struct linearizer *l, struct value *address, uint64_t bytes)
{
    struct place place = types_pointee(l->a->t, address);
    char *tags = NEW_ARRAY(l->p->arena, char, bytes);
    for (uint64_t i = 0; i < bytes; i++) {
        struct cell *cell = place_cell(place_plus(place, (int64_t)i));
        unsigned kinds = cell_kinds(cell);
        if (!(cell_active(cell) & KIND_LINEAR) && !(place.object->reach & REACH_SEEDED))
            kinds = KIND_POINTER;
        /* An inner request stops if it finds a pointer among the caller's floats. */
        unsigned rivals = KIND_INTEGER | (l->a->request->nested ? KIND_POINTER : 0);
        kinds &= kinds & KIND_REAL ? ~rivals : ~0U;
        bool mixed = !kinds || (kinds & KIND_REAL && kinds & (kinds - 1));
        tags[i] = (char)(mixed ? ORIGIN_SHADOW : kinds & KIND_REAL ? tag_of(kinds) : ORIGIN_MIRROR);
    }
    LLVMValueRef text = LLVMConstStringInContext2(l->p->context, tags, bytes, true);
    LLVMValueRef global = map_get(&l->shadow_globals, text);
    if (!global) {
        global = LLVMAddGlobal(l->p->module, LLVMTypeOf(text),
                               arena_printf(l->p->arena, "%s.tags", l->a->request->name));
        LLVMSetInitializer(global, text);
        LLVMSetGlobalConstant(global, true);
        map_put(l->p->arena, &l->shadow_globals, text, global);
    }
    return ir_constant(l->p, global);
}

static bool lane_is_active(struct linearizer *l, struct value *value, unsigned first, unsigned kind)
{
    return cell_active(value_cell(l->a, value, first)) & kind;
}

static struct value *unbox_tangent(struct linearizer *l, struct value *value, struct value *origins,
                                   struct form form)
{
    struct builder *b = &l->b;
    unsigned width = kind_width(form.kind);
    struct value *tangent = NULL;
    for (unsigned i = 0; i < llvm_lanes(form.type); i++) {
        if (!lane_is_active(l, value, i * width, form.kind))
            continue;
        struct value *first = origins_lane(l, origins, i * width);
        struct value *last = origins_lane(l, origins, (i + 1) * width - 1);
        struct value *address = build_runtime(
            b, "adcc_table_real",
            VALUES(build_tape(b), first, last, build_size(b, width), build_size(b, l->forward)));
        struct value *lane = build_load(b, form.element, address, 1);
        lane->linear = lane->def->linear = true;
        tangent = insert_lanes(l, tangent, lane, i, form.type);
    }
    l->uses_table = true;
    return tangent;
}

static struct value *unbox_mirror(struct linearizer *l, struct value *value, struct value *origins)
{
    struct builder *b = &l->b;
    unsigned lanes = ir_bytes(l->p, value->type) / 8;
    if (!lanes)
        return NULL; /* too narrow for an address, though it shares memory with some */
    struct value *mirror = build_reinterpret(b, value, lanes_of(l->p->i64, lanes));
    for (unsigned i = 0; i < lanes; i++) {
        if (!lane_is_active(l, value, 8 * i, KIND_POINTER))
            continue;
        struct value *origin = origins_lane(l, origins, 8 * i);
        struct value *primal = build_slice(b, mirror, (int)i, l->p->i64);
        struct value *lane = build_runtime(b, "adcc_table_pointer", VALUES(origin, primal));
        mirror = insert_lanes(l, mirror, lane, i, mirror->type);
    }
    return build_reinterpret(b, mirror, value->type);
}

static struct value *convert(struct linearizer *l, struct value *value, struct value *shadow,
                             struct form from, struct form to)
{
    if (!shadow || to.sort == FORM_NONE)
        return NULL;
    if (from.sort == to.sort && from.kind == to.kind)
        return from.sort == FORM_TANGENT ? build_slice(&l->b, shadow, 0, to.type) : shadow;
    if (to.sort == FORM_ORIGINS)
        return box_shadow(l, shadow, from);
    if (from.sort != FORM_ORIGINS)
        return NULL;
    return to.sort == FORM_MIRROR ? unbox_mirror(l, value, shadow)
                                  : unbox_tangent(l, value, shadow, to);
}

/* A pointer that is not a plain one must not pass through an integer. */
static struct value *same_steps(struct builder *b, LLVMValueRef address, struct value *shadow)
{
    if (LLVMIsAGlobalValue(address))
        return shadow;
    struct value *base = same_steps(b, LLVMGetOperand(address, 0), shadow);
    if (LLVMGetConstOpcode(address) != LLVMGetElementPtr)
        return build_cast(b, LLVMGetConstOpcode(address), base, LLVMTypeOf(address));
    return build_offset(b, base,
                        build_size(b, (uint64_t)llvm_constant_offset(b->p->layout, address)));
}

static struct value *constant_mirror(struct linearizer *l, struct value *constant)
{
    struct builder *b = &l->b;
    struct value *global = ir_constant(l->p, llvm_base_global(constant->constant));
    struct value *shadow = ir_constant(l->p, shadow_global(l, global->constant));
    if (space_of(global->type) && llvm_is_pointer(constant->type))
        return build_cast(b, LLVMAddrSpaceCast, same_steps(b, constant->constant, shadow),
                          constant->type);
    if (constant != global) {
        struct value *distance = build_binary(b, LLVMSub, build_reinterpret(b, constant, l->p->i64),
                                              build_reinterpret(b, global, l->p->i64));
        shadow = build_offset(b, shadow, distance);
    }
    return build_reinterpret(b, shadow, constant->type);
}

struct value *shadow_as(struct linearizer *l, struct value *value, struct form form)
{
    if (!value->constant)
        return convert(l, value, map_get(&l->shadows, value), shadows_form(l->a, value), form);
    if (!(activity_kinds(l->a, value) & KIND_POINTER) || !llvm_base_global(value->constant))
        return NULL;
    return convert(l, value, constant_mirror(l, value),
                   shadows_form_for(l->a, value->type, KIND_POINTER), form);
}

struct value *shadow_or_default(struct linearizer *l, struct value *value, struct form form)
{
    struct value *shadow = shadow_as(l, value, form);
    return shadow ? shadow : form.sort == FORM_MIRROR ? value : build_zero(&l->b, form.type);
}

struct value *mirror_of(struct linearizer *l, struct value *pointer)
{
    return shadow_as(l, pointer, shadows_form_for(l->a, pointer->type, KIND_POINTER));
}

struct value *tangent_of(struct linearizer *l, struct value *value)
{
    return shadow_as(l, value, shadows_form_for(l->a, value->type, kind_of_type(value->type)));
}

void shadow_set(struct linearizer *l, struct value *value, struct form form, struct value *shadow)
{
    if (shadow && !ir_is_zero(shadow))
        map_put(l->p->arena, &l->shadows, value,
                convert(l, value, shadow, form, shadows_form(l->a, value)));
}

/* The test is on the pointer that the address was computed from, which more loops leave alone. */
struct value *has_shadow(struct linearizer *l, struct value *pointer)
{
    if (!activity_doubts(l->a, pointer))
        return build_int(&l->b, l->p->i1, 1);
    pointer = ir_base(pointer);
    struct value *mirror = mirror_of(l, pointer);
    return build_compare(&l->b, LLVMIntNE, mirror ? mirror : pointer, pointer);
}
