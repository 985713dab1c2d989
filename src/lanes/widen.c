/* Builds the vector loop. A value that varies has a wide copy; if it is an integer or an address,
 * it has a copy for the first lane too, and what goes unused is dead code. An `if` that the lanes
 * disagree on runs each arm under a mask, if any lane takes it. In vector mode a linear value is a
 * vector already, and its wide copy has one such vector after another. */
#include "lanes/widener.h"

#include "analysis/moves.h"

static void widen_region(struct widener *w, const struct region *from, struct region *to);

LLVMTypeRef wide_type(const struct widener *w, LLVMTypeRef type)
{
    return LLVMVectorType(llvm_scalar_type(type), llvm_lanes(type) * w->l->width);
}

struct value *wide(struct widener *w, struct value *value)
{
    struct value *known = map_get(&w->wide, value);
    return known ? known : build_splat(&w->b, copied(&w->first, value), wide_type(w, value->type));
}

struct value *lane_of(struct widener *w, struct value *vector, unsigned lane)
{
    unsigned count = llvm_lanes(vector->type) / w->l->width;
    LLVMTypeRef scalar = llvm_scalar_type(vector->type);
    return build_slice(&w->b, vector, (int)(lane * count),
                       count > 1 ? LLVMVectorType(scalar, count) : scalar);
}

struct value *join_lanes(struct widener *w, struct value **parts, unsigned count)
{
    if (count == 1)
        return parts[0];
    struct value *x = join_lanes(w, parts, count / 2),
                 *y = join_lanes(w, parts + count / 2, count / 2);
    unsigned lanes = 2 * llvm_lanes(x->type);
    int *mask = NEW_ARRAY(w->b.p->arena, int, lanes);
    for (unsigned i = 0; i < lanes; i++)
        mask[i] = (int)i;
    return build_shuffle(&w->b, x, y, mask, LLVMVectorType(llvm_scalar_type(x->type), lanes));
}

struct value *sum_of_lanes(struct widener *w, struct value *vector)
{
    LLVMTypeRef scalar = llvm_scalar_type(vector->type);
    for (unsigned left = w->l->width; left > 1; left /= 2) {
        unsigned half = llvm_lanes(vector->type) / 2;
        LLVMTypeRef type = half > 1 ? LLVMVectorType(scalar, half) : scalar;
        struct value *low = build_slice(&w->b, vector, 0, type);
        vector = build_binary(&w->b, LLVMFAdd, low, build_slice(&w->b, vector, (int)half, type));
    }
    return vector;
}

static struct value *lane_numbers(struct widener *w, LLVMTypeRef type, unsigned lanes)
{
    LLVMValueRef *numbers = NEW_ARRAY(w->b.p->arena, LLVMValueRef, lanes);
    for (unsigned i = 0; i < lanes; i++)
        numbers[i] = LLVMConstInt(type, i, false);
    return ir_constant(w->b.p, LLVMConstVector(numbers, lanes));
}

struct value *first_lanes(struct widener *w, struct value *count, unsigned lanes)
{
    struct value *numbers = lane_numbers(w, w->b.p->i64, lanes);
    return build_compare(&w->b, LLVMIntSLT, numbers, build_splat(&w->b, count, numbers->type));
}

struct value *any_lane(struct widener *w, struct value *mask)
{
    LLVMTypeRef bits = LLVMIntTypeInContext(w->b.p->context, w->l->width);
    return build_compare(&w->b, LLVMIntNE, build_cast(&w->b, LLVMBitCast, mask, bits),
                         build_zero(&w->b, bits));
}

struct value *live_lanes(const struct widener *w)
{
    return w->mask ? w->mask : w->bound;
}

static struct value *either(struct widener *w, struct value *value, bool as_wide)
{
    return as_wide ? wide(w, value) : copied(&w->first, value);
}

static void define(struct widener *w, struct value *value, struct value *copy)
{
    map_put(w->b.p->arena, lanes_vary(w->l, value) ? &w->wide : &w->first.copies, value, copy);
}

struct value *gep_distance(struct widener *w, const struct op *gep, bool as_wide)
{
    struct builder *b = &w->b;
    LLVMTypeRef type = as_wide ? wide_type(w, b->p->i64) : b->p->i64;
    struct value *sum = build_zero(b, type);
    int64_t offset = 0;
    for (unsigned i = 1; i < gep->in.count; i++) {
        struct value *scale = build_int(b, type, (int64_t)ir_gep_scale(b->p, gep, i, &offset));
        struct value *index = build_resize(b, either(w, gep->in.at[i], as_wide), type, true);
        sum = build_binary(b, LLVMAdd, sum, build_binary(b, LLVMMul, index, scale));
    }
    return build_binary(b, LLVMAdd, sum, build_int(b, type, offset));
}

static const int *widen_mask(struct widener *w, const struct op *shuffle)
{
    int count = (int)llvm_lanes(shuffle->out.at[0]->type), width = (int)w->l->width;
    int first = (int)llvm_lanes(shuffle->in.at[0]->type),
        second = (int)llvm_lanes(LAST(shuffle->in)->type);
    int *mask = NEW_ARRAY(w->b.p->arena, int, count *width);
    for (int i = 0; i < count * width; i++) {
        int picked = shuffle->mask[i % count], lane = i / count;
        mask[i] = picked < 0       ? -1
                  : picked < first ? lane * first + picked
                                   : width * first + lane * second + picked - first;
    }
    return mask;
}

static struct value *widen_pure(struct widener *w, const struct op *op)
{
    LLVMTypeRef type = wide_type(w, op->out.at[0]->type);
    if (op->code == LLVMCall)
        return widen_call(w, op);
    if (op->code == LLVMGetElementPtr) {
        struct value *base = either(w, op->in.at[0], lanes_vary(w->l, op->in.at[0]));
        return build_value(&w->b, LLVMGetElementPtr, type, VALUES(base, gep_distance(w, op, true)));
    }
    struct value **in = NEW_ARRAY(w->b.p->arena, struct value *, op->in.count);
    EACH(i, op->in)
        in[i] =
            either(w, op->in.at[i], i || op->code != LLVMSelect || lanes_vary(w->l, op->in.at[0]));
    if (op->code == LLVMSelect && lanes_vary(w->l, op->in.at[0]))
        in[0] = build_stretch(&w->b, in[0], llvm_lanes(type));
    struct op *copy = build_clone(&w->b, op);
    copy->in.at = in;
    copy->mask = op->code == OP_SHUFFLE ? widen_mask(w, op) : NULL;
    copy->verbatim = false;
    copy->out.at[0]->type = type;
    return copy->out.at[0];
}

static bool has_first_lane(const struct widener *w, const struct op *op)
{
    EACH(i, op->in)
        if (lanes_vary(w->l, op->in.at[i]) && !map_get(&w->first.copies, op->in.at[i]))
            return false;
    return !llvm_is_float(op->out.at[0]->type);
}

static void link_twins(struct widener *w, const struct region *from, struct region *to)
{
    struct region *twin = from->twin ? map_get(&w->first.copies, from->twin) : NULL;
    to->twin = twin;
    to->releases = from->releases;
    map_put(w->b.p->arena, &w->first.copies, from, to);
}

static struct value *yielded(struct widener *w, const struct op *op, unsigned arm, unsigned i,
                             struct region *in)
{
    w->b = build_at_end(&w->b, in);
    return either(w, op->arm[arm]->yields.at[i], lanes_vary(w->l, op->out.at[i]));
}

static void widen_uniform_if(struct widener *w, const struct op *op)
{
    struct op *branch = build_if(&w->b, copied(&w->first, op->in.at[0]));
    for (unsigned i = 0; i < 2; i++)
        widen_region(w, op->arm[i], branch->arm[i]);
    EACH(i, op->out) {
        struct value *x = yielded(w, op, 0, i, branch->arm[0]);
        define(w, op->out.at[i],
               build_merge(&w->b, branch, x, yielded(w, op, 1, i, branch->arm[1])));
    }
    w->b = build_at_end(&w->b, branch->region);
}

/* Each arm blends its results into those so far, so an arm that no lane takes costs one test. */
static void widen_masked_arm(struct widener *w, const struct op *op, unsigned arm,
                             struct value **results)
{
    struct builder *b = &w->b;
    struct value *outer = w->mask, *taken = wide(w, op->in.at[0]);
    taken = arm ? build_not(b, taken) : taken;
    if (live_lanes(w))
        taken = build_select(b, live_lanes(w), taken, build_zero(b, taken->type));
    struct op *branch = build_if(b, any_lane(w, taken));
    w->mask = taken;
    widen_region(w, op->arm[arm], branch->arm[0]);
    EACH(i, op->out) {
        struct value *own = yielded(w, op, arm, i, branch->arm[0]);
        results[i] = build_merge(b, branch, build_select(b, taken, own, results[i]), results[i]);
    }
    w->mask = outer;
    w->b = build_at_end(b, branch->region);
}

static void widen_divergent_if(struct widener *w, const struct op *op)
{
    struct value **results = NEW_ARRAY(w->b.p->arena, struct value *, op->out.count);
    unsigned idle = !op->arm[1]->first ? 1 : !op->arm[0]->first ? 0 : 2;
    EACH(i, op->out)
        results[i] = idle < 2 ? wide(w, op->arm[idle]->yields.at[i])
                              : build_zero(&w->b, wide_type(w, op->out.at[i]->type));
    for (unsigned arm = 0; arm < 2; arm++)
        if (arm != idle)
            widen_masked_arm(w, op, arm, results);
    EACH(i, op->out)
        define(w, op->out.at[i], results[i]);
}

static void widen_inner_loop(struct widener *w, const struct op *op)
{
    const struct region *body = op->arm[0];
    struct value **first = NEW_ARRAY(w->b.p->arena, struct value *, op->in.count);
    EACH(i, op->in)
        first[i] = either(w, op->in.at[i], lanes_vary(w->l, op->out.at[i]));
    struct op *loop = build_loop(&w->b, op->counted ? first[0] : NULL);
    EACH(i, op->in) {
        define(w, body->params.at[i],
               i ? build_carry(&w->b, loop, first[i], body->params.at[i]->linear)
                 : loop->arm[0]->params.at[0]);
        define(w, op->out.at[i], loop->out.at[i]);
    }
    widen_region(w, body, loop->arm[0]);
    EACH(i, op->in)
        loop->arm[0]->yields.at[i] = yielded(w, op, 0, i, loop->arm[0]);
    w->b = build_at_end(&w->b, loop->region);
}

static void widen_op(struct widener *w, const struct op *op)
{
    w->b.source = op->source;
    if (op->code == OP_IF) {
        (lanes_vary(w->l, op->in.at[0]) ? widen_divergent_if : widen_uniform_if)(w, op);
    } else if (op->code == OP_LOOP) {
        widen_inner_loop(w, op);
    } else if (manages_block(op)) {
        widen_block(w, op);
    } else if (ir_address(op) || lanes_private(w->l, op)) {
        widen_access(w, op);
    } else if (!op->out.count || !lanes_vary(w->l, op->out.at[0])) {
        copy_op(&w->first, &w->b, op);
    } else if (lanes_call_in_turn(w->l, op)) {
        widen_in_turn(w, op);
    } else if (op->out.at[0] != w->l->index) {
        if (has_first_lane(w, op) && !ir_may_trap(op))
            copy_op(&w->first, &w->b, op);
        define(w, op->out.at[0], widen_pure(w, op));
    }
}

static void widen_region(struct widener *w, const struct region *from, struct region *to)
{
    link_twins(w, from, to);
    w->b = build_at_end(&w->b, to);
    EACH_OP(op, from)
        widen_op(w, op);
    widen_deferred(w, from);
}

void widen_body(struct widener *w, struct stretch stretch)
{
    struct builder *b = &w->b;
    *b = build_at_end(b, w->loop->arm[0]);
    struct value *done =
        build_binary(b, LLVMMul, w->loop->arm[0]->params.at[0], build_size(b, w->l->width));
    struct value *first = build_binary(b, LLVMAdd, done, stretch.first);
    if (stretch.count) {
        w->left = build_binary(b, LLVMSub, stretch.count, done);
        w->bound = first_lanes(w, w->left, w->l->width);
    }
    map_put(b->p->arena, &w->first.copies, w->l->index, first);
    struct value *lanes = build_splat(b, first, wide_type(w, b->p->i64));
    define(w, w->l->index,
           build_binary(b, LLVMAdd, lanes, lane_numbers(w, b->p->i64, w->l->width)));
    widen_region(w, w->l->body, w->loop->arm[0]);
}

static void start_carried(struct widener *w, unsigned i)
{
    struct value *param = w->l->body->params.at[i], *first = w->l->loop->in.at[i];
    LLVMTypeRef type = wide_type(w, param->type);
    enum carriage carriage = w->l->carriages[i];
    struct value *nothing =
        carriage == CARRY_LAST ? build_poison(&w->b, type) : build_real(&w->b, type, -0.0);
    struct value *carried =
        build_carry(&w->b, w->loop, carriage == CARRY_SUM ? nothing : first, param->linear);
    define(w, param, carriage == CARRY_SUM ? carried : nothing);
}

static void end_carried(struct widener *w, unsigned i)
{
    struct value *next = wide(w, w->l->body->yields.at[i]),
                 **yield = &w->loop->arm[0]->yields.at[i];
    if (w->bound)
        next = build_select(&w->b, w->bound, next, wide(w, w->l->body->params.at[i]));
    if (w->l->carriages[i] != CARRY_ORDERED)
        *yield = w->l->carriages[i] == CARRY_SUM ? next : lane_of(w, next, w->l->width - 1);
    for (unsigned lane = 0; w->l->carriages[i] == CARRY_ORDERED && lane < w->l->width; lane++)
        *yield = build_binary(&w->b, LLVMFAdd, *yield, lane_of(w, next, lane));
}

static struct op *build_vector_loop(struct lanes *l, struct builder *outside,
                                    struct stretch stretch)
{
    struct widener widener = {.l = l, .b = *outside, .first = {.p = outside->p}}, *w = &widener;
    outside->region->releases = l->privates.count;
    w->loop = build_loop(&w->b, stretch.blocks);
    w->loop->remainder = has_inner_loop(l->body) ? NO_REMAINDER : REMAINDER_SHORT;
    for (unsigned i = 1; i < l->loop->in.count; i++)
        start_carried(w, i);
    widen_body(w, stretch);
    for (unsigned i = 1; i < l->loop->in.count; i++)
        end_carried(w, i);
    w->b = *outside;
    for (unsigned i = 1; i < l->loop->in.count; i++)
        if (l->carriages[i] == CARRY_SUM)
            l->loop->in.at[i] = build_binary(&w->b, LLVMFAdd, l->loop->in.at[i],
                                             sum_of_lanes(w, w->loop->out.at[i]));
        else
            l->loop->in.at[i] = w->loop->out.at[i];
    return w->loop;
}

void lanes_widen(struct lanes *l)
{
    lanes_split(l, build_vector_loop);
}
