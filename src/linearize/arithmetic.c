/* Shadows of operations that touch no memory. */
#include "linearize/linearizer.h"

#include "analysis/moves.h"
#include "analysis/provenance.h"
#include "linearize/rules.h"
#include "runtime/origins.h"
#include "spaces/julia.h"

#include <math.h>

static bool are_opposite(const struct op *x, const struct op *y)
{
    return x && y && x->code == LLVMFCmp && y->code == LLVMFCmp && x->in.at[0] == y->in.at[0] &&
           x->in.at[1] == y->in.at[1] && (x->predicate ^ y->predicate) == LLVMRealPredicateTrue;
}

static struct value *add(struct linearizer *l, struct value *x, struct value *y)
{
    struct op *first = x ? ir_defined_by(x, LLVMSelect) : NULL,
              *second = y ? ir_defined_by(y, LLVMSelect) : NULL;
    if (first && second && ir_is_zero(first->in.at[2]) && ir_is_zero(second->in.at[2]) &&
        are_opposite(first->in.at[0]->def, second->in.at[0]->def))
        return build_select(&l->b, first->in.at[0], first->in.at[1], second->in.at[1]);
    return x && y ? build_binary(&l->b, LLVMFAdd, x, y) : x ? x : y;
}

static struct value *scale(struct linearizer *l, struct value *tangent, struct value *partial,
                           bool guarded)
{
    struct builder *b = &l->b;
    double number;
    if (llvm_is_integer(partial->type))
        return build_select(b, partial, tangent, build_zero(b, tangent->type));
    if (ir_defined_by(partial, LLVMFNeg))
        return build_negate(b, scale(l, tangent, partial->def->in.at[0], guarded));
    bool finite = ir_real(partial, &number) && isfinite(number);
    if (finite && fabs(number) == 1)
        return number > 0 ? tangent : build_negate(b, tangent);
    struct value *result = build_value(b, OP_SCALE, tangent->type, VALUES(tangent, partial));
    result->def->guarded = guarded && !finite;
    return result;
}

/* A tangent of a product is infinite or NaN only where the product is, and is dropped with it. */
static struct value *apply_rule(struct linearizer *l, const struct op *op, const struct rule *rule)
{
    bool product = op->code == LLVMFMul || op->in.count == 3;
    struct value *sum = NULL;
    for (unsigned i = 0; i < MIN(op->in.count, RULE_OPERANDS) && !rule_rounds(op); i++) {
        struct value *tangent = rule->partials[i] ? tangent_of(l, op->in.at[i]) : NULL;
        if (tangent)
            sum = add(l, sum,
                      scale(l, tangent, rule_evaluate(&l->b, rule->partials[i], op),
                            !l->forward || !product));
    }
    return sum;
}

/* Moves the lanes of tangents, or the origins of bytes, as the operation moves bytes. */
static struct value *move(struct linearizer *l, const struct op *op, struct form form)
{
    unsigned width = form.sort == FORM_ORIGINS ? 1 : kind_width(form.kind);
    unsigned kinds = form.sort == FORM_ORIGINS ? KIND_ALL : form.kind;
    struct value *parts[2] = {0};
    for (unsigned i = 0; i < MIN(op->in.count, 2); i++) {
        struct form own = shadows_form_for(l->a, op->in.at[i]->type, kinds);
        parts[i] = own.sort == form.sort ? shadow_as(l, op->in.at[i], own) : NULL;
    }
    if (!parts[0] && !parts[1])
        return NULL;
    int *mask = NEW_ARRAY(l->p->arena, int, llvm_lanes(form.type));
    for (unsigned i = 0; i < llvm_lanes(form.type); i++) {
        struct byte_source from = move_source(l->p, op, i * width);
        unsigned skipped = from.operand == 1 && parts[0] ? llvm_lanes(parts[0]->type) : 0;
        bool whole = from.operand >= 0 && parts[from.operand] && from.byte % width == 0;
        mask[i] = whole ? (int)(skipped + from.byte / width) : -1;
    }
    return build_shuffle(&l->b, parts[!parts[0]], parts[0] ? parts[1] : NULL, mask, form.type);
}

static struct value *repeat_on_mirrors(struct linearizer *l, const struct op *op, unsigned operands)
{
    struct value *mirrors[2] = {0};
    for (unsigned i = 0; i < MIN(operands, op->in.count); i++)
        mirrors[i] = mirror_of(l, op->in.at[i]);
    if (!mirrors[0] && !mirrors[1])
        return NULL;
    struct op *copy = build_clone(&l->b, op);
    for (unsigned i = 0; i < 2; i++)
        if (mirrors[i])
            copy->in.at[i] = mirrors[i];
    return copy->out.at[0];
}

static struct value *distance_to_mirror(struct linearizer *l, struct value *base, LLVMTypeRef type)
{
    struct value *mirror = mirror_of(l, base);
    return mirror ? build_binary(&l->b, LLVMSub, build_reinterpret(&l->b, mirror, type),
                                 build_reinterpret(&l->b, base, type))
                  : NULL;
}

struct value *mirror_by_distance(struct linearizer *l, struct value *address, struct value *base)
{
    struct builder *b = &l->b;
    struct value *mirror = mirror_of(l, base);
    if (!mirror)
        return NULL;
    return build_offset(b, mirror,
                        build_binary(b, LLVMSub, build_reinterpret(b, address, l->p->i64),
                                     build_reinterpret(b, base, l->p->i64)));
}

/* A mask that keeps an address, and not only its tag, has this bit set. */
enum { ADDRESS_BIT = 40 };

static struct value *if_kept(struct builder *b, struct value *mask, struct value *distance)
{
    struct value *bit =
        build_binary(b, LLVMAnd, mask, build_int(b, mask->type, INT64_C(1) << ADDRESS_BIT));
    struct value *zero = build_zero(b, mask->type);
    return build_select(b, build_compare(b, LLVMIntNE, bit, zero), distance, zero);
}

static bool is_address(struct linearizer *l, struct value *value)
{
    return types_kinds(l->a->t, value) & KIND_POINTER &&
           (activity_carried(l->a, value) & KIND_POINTER || activity_doubts(l->a, value));
}

/* An address that is aligned or moved by a constant. */
static bool stays_in_block(const struct linearizer *l, const struct op *op)
{
    int64_t number;
    return op->out.at[0]->type == l->p->i64 && ir_integer(op->in.at[1], &number) &&
           (op->code == LLVMAdd || (op->code == LLVMAnd && number >> ADDRESS_BIT == -1));
}

/* The mirror moves as far as the address does. No distance between the two is formed, which a
 * derivative of this one could not follow. */
static struct value *moved_address(struct linearizer *l, const struct op *op)
{
    struct value *address = op->in.at[0], *mirror = mirror_of(l, address);
    if (!mirror)
        return NULL;
    return build_binary(&l->b, LLVMAdd, mirror,
                        build_binary(&l->b, LLVMSub, op->out.at[0], address));
}

/* The result is as far from its mirror as its operand is, unless two addresses are mixed. */
static struct value *integer_address(struct linearizer *l, const struct op *op)
{
    struct value *result = op->out.at[0], *mirror = result;
    if (op->code == LLVMXor && is_address(l, op->in.at[0]) && is_address(l, op->in.at[1]))
        return repeat_on_mirrors(l, op, 2);
    if (stays_in_block(l, op))
        return moved_address(l, op);
    EACH(i, op->in) {
        struct value *distance = distance_to_mirror(l, op->in.at[i], result->type);
        if (distance && op->code == LLVMAnd && ir_bytes(l->p, llvm_scalar_type(result->type)) == 8)
            distance = if_kept(&l->b, op->in.at[!i], distance);
        if (distance)
            mirror =
                build_binary(&l->b, i && op->code == LLVMSub ? LLVMSub : LLVMAdd, mirror, distance);
    }
    return mirror == result ? NULL : mirror;
}

/* A null in the caller's shadow is a pointer that the caller had no use for. */
static void stop_across_blocks(struct linearizer *l, const struct op *sub)
{
    struct builder *b = &l->b;
    struct form form = shadows_form_for(l->a, l->p->i64, KIND_POINTER);
    struct value *to = shadow_or_default(l, sub->in.at[0], form),
                 *from = shadow_or_default(l, sub->in.at[1], form);
    struct value *lost =
        build_compare(b, LLVMIntNE, build_binary(b, LLVMSub, to, from), sub->out.at[0]);
    struct value *none[][2] = {
        {to, sub->in.at[0]}, {to, build_size(b, 0)}, {from, build_size(b, 0)}};
    for (size_t i = 0; i < COUNT(none); i++)
        lost = build_binary(b, LLVMAnd, lost, build_compare(b, LLVMIntNE, none[i][0], none[i][1]));
    build_stop(
        b, lost,
        arena_printf(l->p->arena, "%s: " ACROSS_BLOCKS, diag_place(l->p->arena, sub->source)));
}

/* The signed power of two that the bits hold. An exponent of all zeros or all ones counts as that
 * of 1, so that the factors cancel when the mantissa is given another. */
static struct value *power_of_two(struct linearizer *l, struct value *bits, struct form form)
{
    struct builder *b = &l->b;
    int64_t exponent = form.kind == KIND_FLOAT ? 0x7f800000 : INT64_C(0x7ff0000000000000);
    int64_t sign = form.kind == KIND_FLOAT ? INT32_MIN : INT64_MIN;
    struct value *field = build_binary(b, LLVMAnd, bits, build_int(b, bits->type, exponent));
    struct value *one = build_int(b, bits->type, exponent >> 1 & exponent);
    struct value *extreme =
        build_binary(b, LLVMOr, build_compare(b, LLVMIntEQ, field, build_zero(b, bits->type)),
                     build_compare(b, LLVMIntEQ, field, build_int(b, bits->type, exponent)));
    field = build_select(b, extreme, one, field);
    struct value *signs = build_binary(b, LLVMAnd, bits, build_int(b, bits->type, sign));
    return build_reinterpret(b, build_binary(b, LLVMOr, field, signs), form.type);
}

/* The result has an operand's mantissa, perhaps offset, under another sign and exponent. Whether
 * the mantissa passes a bitwise operation, or is reversed by xor, is read off the middle bit of the
 * other operand. */
static struct value *bit_trick(struct linearizer *l, const struct op *op, struct form form)
{
    struct builder *b = &l->b;
    LLVMTypeRef type =
        llvm_shaped_like(form.type, LLVMIntTypeInContext(l->p->context, 8 * kind_width(form.kind)));
    struct value *sum = NULL, *result = build_reinterpret(b, op->out.at[0], type);
    EACH(i, op->in) {
        struct value *tangent = shadow_as(l, op->in.at[i], form);
        if (!tangent)
            continue;
        struct value *operand = build_reinterpret(b, op->in.at[i], type);
        struct value *ratio = build_binary(b, LLVMFDiv, power_of_two(l, result, form),
                                           power_of_two(l, operand, form));
        tangent =
            scale(l, tangent, i && op->code == LLVMSub ? build_negate(b, ratio) : ratio, true);
        if (op->code != LLVMAdd && op->code != LLVMSub) {
            struct value *middle = build_int(b, type, INT64_C(1) << kind_middle_bit(form.kind));
            struct value *bit =
                build_binary(b, LLVMAnd, build_reinterpret(b, op->in.at[!i], type), middle);
            unsigned passes = op->code == LLVMAnd ? LLVMIntNE : LLVMIntEQ;
            struct value *passed = build_compare(b, passes, bit, build_zero(b, type));
            tangent = build_select(b, passed, tangent,
                                   op->code == LLVMXor ? build_negate(b, tangent)
                                                       : build_zero(b, tangent->type));
        }
        sum = add(l, sum, tangent);
    }
    return sum;
}

static struct value *poison(struct linearizer *l, const struct op *op, struct form form)
{
    struct builder *b = &l->b;
    struct value *live = NULL;
    EACH(i, op->in) {
        struct value *origins =
            shadow_as(l, op->in.at[i], shadows_form_for(l->a, op->in.at[i]->type, KIND_ALL));
        for (unsigned j = 0; origins && j < llvm_lanes(origins->type); j += 4) {
            struct value *lane = origins_lane(l, origins, j);
            live = live ? build_binary(b, LLVMOr, live, lane) : lane;
        }
    }
    if (!live)
        return NULL;
    struct value *none = build_compare(b, LLVMIntEQ, live, build_size(b, 0));
    struct value *tag = build_size(b, (uint64_t)ORIGIN_POISON << ORIGIN_TAG_SHIFT);
    return build_splat(b, build_select(b, none, build_size(b, 0), tag), form.type);
}

/* Where only the run tells what the operands are: if they fit the form, the result is an address or
 * a float like them. Otherwise it is poison. */
static struct value *if_origins_fit(struct linearizer *l, const struct op *op, struct form form,
                                    struct form origins)
{
    struct builder *b = &l->b;
    struct value *otherwise = poison(l, op, origins);
    if (!otherwise)
        return NULL;
    struct value *fit =
        build_compare(b, LLVMIntNE, origins_lane(l, otherwise, 0), build_size(b, 0));
    EACH(i, op->in) {
        struct value *own = shadow_as(l, op->in.at[i], origins);
        fit = own ? build_binary(b, LLVMAnd, fit, origins_fit(l, own, form)) : fit;
    }
    struct op *branch = build_if(b, fit);
    l->b = build_at_end(b, branch->arm[0]);
    struct value *shadow =
        form.sort == FORM_MIRROR ? integer_address(l, op) : bit_trick(l, op, form);
    shadow = shadow ? box_shadow(l, shadow, form) : otherwise;
    l->b = build_after(l->p, branch);
    return build_merge(b, branch, shadow, otherwise);
}

/* The origins of the result of integer arithmetic. */
static struct value *computed_origins(struct linearizer *l, const struct op *op, struct form plain,
                                      struct form origins)
{
    LLVMTypeRef type = op->out.at[0]->type;
    if (shadows_is_bit_trick(l->a, op) && llvm_lanes(plain.type) == 1)
        return if_origins_fit(l, op, plain, origins);
    if (role_of(l->p, op) == ROLE_BITS && type == l->p->i64 &&
        activity_kinds(l->a, op->out.at[0]) & KIND_POINTER)
        return if_origins_fit(l, op, shadows_form_for(l->a, type, KIND_POINTER), origins);
    return poison(l, op, origins);
}

static struct value *select_shadows(struct linearizer *l, const struct op *op, struct form form)
{
    struct builder *b = &l->b;
    struct value *condition = op->in.at[0];
    unsigned from = llvm_lanes(condition->type), to = llvm_lanes(form.type);
    if (from > 1 && from != to) {
        int *mask = NEW_ARRAY(l->p->arena, int, to);
        for (unsigned i = 0; i < to; i++)
            mask[i] = (int)(i * from / to);
        condition = build_shuffle(b, condition, NULL, mask, lanes_of(l->p->i1, to));
    }
    struct value *x = shadow_or_default(l, op->in.at[1], form);
    return build_select(b, condition, x, shadow_or_default(l, op->in.at[2], form));
}

static bool changes_sign_only(const struct op *op)
{
    int64_t mask;
    return op->code != LLVMAdd && op->code != LLVMSub && ir_integer(op->in.at[1], &mask) &&
           (mask == INT64_MIN || mask == INT64_MAX);
}

/* `form` is changed if the shadow is built in another. */
static struct value *integer_shadow(struct linearizer *l, const struct op *op, struct form *form)
{
    struct value *result = op->out.at[0];
    struct form plain = shadows_form_for(l->a, result->type, activity_kinds(l->a, result));
    enum role role = role_of(l->p, op);
    if (role == ROLE_BITS && plain.sort == FORM_MIRROR) {
        *form = plain;
        return integer_address(l, op);
    }
    bool packs =
        role == ROLE_MOVE && (form->sort != FORM_TANGENT || shadows_moves_lanes(l->a, op, *form));
    if (packs)
        return form->sort == FORM_MIRROR ? repeat_on_mirrors(l, op, 2) : move(l, op, *form);
    if (shadows_is_bit_trick(l->a, op) && (form->sort == FORM_TANGENT || changes_sign_only(op))) {
        *form = plain;
        return bit_trick(l, op, plain);
    }
    return form->sort == FORM_ORIGINS ? computed_origins(l, op, plain, *form) : NULL;
}

void linearize_computation(struct linearizer *l, struct op *op)
{
    struct value *result = op->out.at[0], *shadow = NULL;
    struct form form = shadows_form(l->a, result);
    if (map_get(&l->a->distances, op))
        stop_across_blocks(l, op);
    if (form.sort == FORM_NONE)
        return;
    if (op->code == LLVMSelect) {
        shadow = select_shadows(l, op, form);
    } else if (ir_calls(op, "llvm.ptrmask.")) {
        shadow = mirror_by_distance(l, result, op->in.at[0]);
    } else if (ir_calls(op, "llvm.threadlocal.address.") && l->a->request->width > 1) {
        /* The intrinsic takes a variable, and not a pointer for each lane. */
        shadow = mirror_of(l, op->in.at[0]);
    } else if (role_of(l->p, op) == ROLE_ADDRESS) {
        shadow = repeat_on_mirrors(l, op, julia_owner(op) ? 2 : 1);
    } else if (op->code == LLVMFPExt || op->code == LLVMFPTrunc) {
        shadow = tangent_of(l, op->in.at[0]);
        shadow = shadow ? build_cast(&l->b, op->code, shadow, result->type) : NULL;
    } else if (rule_for(op)) {
        shadow = apply_rule(l, op, rule_for(op));
    } else if (role_of(l->p, op) == ROLE_MOVE || is_integer_arithmetic(op)) {
        shadow = integer_shadow(l, op, &form);
    }
    shadow_set(l, result, form, shadow);
}
