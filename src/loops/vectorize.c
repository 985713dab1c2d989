/* Which loops are run in lanes. Before planning these are reductions, with whatever loops they
 * hold: LLVM vectorises innermost loops only. Afterwards they are the innermost loops of the
 * reverse sweep, which LLVM does not know may run upwards, or that their accumulations commute, and
 * those that call libm or write the tape, whose many arrays LLVM would have to test. */
#include "loops/lanes.h"

#include "analysis/calls.h"
#include "analysis/moves.h"

#include <string.h>

/* A loop that holds others takes JAM registers for each value, to hide latency and to share the
 * cost of adding lanes up. Gains are estimated speed-ups, below which LLVM does as well. */
enum { JAM = 4, ASSUMED_TRIPS = 8, CALL_COST = 12, MOST_OPERATIONS = 1500 };
#define LEAST_GAIN 1.3
#define LEAST_OUTER_GAIN 1.8

bool is_elementwise(const struct op *call)
{
    EACH(i, call->in)
        if (call->in.at[i]->type != call->out.at[0]->type)
            return false;
    return LLVMGetIntrinsicID(call->target) && !ir_calls(call, "llvm.x86.") &&
           !ir_calls(call, "llvm.aarch64.") && !ir_calls(call, "llvm.expect.");
}

static void find_privates(struct lanes *l)
{
    struct map tried = {0};
    WALK(op, l->body) {
        struct object *object = op->access.object;
        if (object && op->code != LLVMLoad && op->code != OP_ACCUMULATE &&
            map_add(&l->n->arena, &tried, object) && object->allocation &&
            !ir_within(object->allocation->region, l->body) &&
            nest_in_scope(l->n, allocation_bytes(l->n, object->allocation), l->loop) &&
            is_private(l->n, object, l->loop))
            map_add(&l->n->arena, &l->privates, object);
    }
}

static bool can_widen(const struct lanes *l, const struct op *op)
{
    bool varies = lanes_any_varies(l, &op->in) || lanes_any_varies(l, &op->out);
    for (unsigned i = 0; varies && i < op->in.count + op->out.count; i++) {
        LLVMTypeRef type = (i < op->in.count ? op->in.at[i] : op->out.at[i - op->in.count])->type;
        if (llvm_scalar_type(type) != type || ir_bytes(l->n->p, type) > 8 ||
            (llvm_is_pointer(type) && type != l->n->p->ptr))
            return false;
    }
    if (op->code == OP_LOOP)
        return !lanes_vary(l, op->in.at[0]) && !lanes_vary(l, op->arm[0]->yields.at[0]);
    if (op->code == OP_ABANDON)
        return !op->exit && !varies;
    if (op->code == LLVMStore && !lanes_private(l, op) &&
        op->region->loop_depth > l->body->loop_depth)
        return false;
    if (ir_address(op))
        return !lanes_private(l, op) ||
               (op->access.plane != PLANE_EITHER && !lanes_vary(l, ir_address(op)) &&
                LLVMSizeOfTypeInBits(l->n->p->layout, accessed_type(op)) % 8 == 0);
    if (op->code == OP_ZERO || is_memory_set(op))
        return lanes_private(l, op) && !varies && !lanes_diverge(l, op->region) &&
               (op->code == OP_ZERO
                    ? op->segment.length == op->segment.period && !op->segment.offset
                    : ir_is_zero(op->in.at[1]));
    return op->code == OP_IF || (ir_is_pure(op) && op->out.count == 1 &&
                                 !(varies && ir_may_trap(op) && lanes_diverge(l, op->region)));
}

struct cost {
    double scalar, vector;
};

static struct cost access_cost(const struct lanes *l, const struct op *op)
{
    double each = op->code == OP_ACCUMULATE ? 2 : 1,
           registers = (double)l->width / l->register_lanes;
    int64_t slope;
    if (lanes_private(l, op))
        return (struct cost){each, each * registers};
    if (!lanes_vary(l, ir_address(op)))
        return (struct cost){each, op->code == OP_ACCUMULATE ? registers + 4 : 1};
    if (lanes_record_size(l, map_get(&l->cluster_of, op)))
        return (struct cost){
            each, registers * (lanes_record_size(l, map_get(&l->cluster_of, op)) > 1 ? 1.5 : 1)};
    bool regular = !lanes_diverge(l, op->region) && lanes_slope(l, ir_address(op));
    if (regular && poly_is_number(lanes_slope(l, ir_address(op)), &slope) &&
        slope == ir_bytes(l->n->p, accessed_type(op)))
        return (struct cost){each, each * registers};
    return (struct cost){each, l->width * (each + (regular ? 0.25 : 1.5))};
}

static struct cost op_cost(const struct lanes *l, const struct op *op)
{
    double registers = (double)l->width / l->register_lanes;
    if (ir_address(op))
        return access_cost(l, op);
    if (op->arm[0] || op->out.count != 1)
        return (struct cost){
            1, 1 + (op->code == OP_IF && lanes_vary(l, op->in.at[0]) ? registers : 0)};
    if (!llvm_is_float(op->out.at[0]->type) && op->code != LLVMFCmp)
        return (struct cost){0.1, 0.1};
    if (!lanes_vary(l, op->out.at[0]))
        return (struct cost){1, 1};
    if (ir_calls_library(op) && !has_vector_math(l, op))
        return (struct cost){CALL_COST, (CALL_COST + 1.0) * l->width};
    return ir_calls_library(op) ? (struct cost){CALL_COST, CALL_COST * registers}
                                : (struct cost){1, registers};
}

/* A branch that the lanes disagree on is taken to be rare, and to be taken by few at a time. */
static struct cost region_cost(const struct lanes *l, const struct region *region)
{
    struct cost total = {0, 0};
    EACH_OP(op, region) {
        struct cost own = op_cost(l, op);
        bool diverges = op->code == OP_IF && lanes_vary(l, op->in.at[0]);
        double weight = op->code == OP_LOOP ? ASSUMED_TRIPS : diverges ? 0.1 : 0.5;
        for (unsigned i = 0; i < 2 && op->arm[i]; i++) {
            struct cost arm = region_cost(l, op->arm[i]);
            own.scalar += weight * arm.scalar;
            own.vector += weight * arm.vector * (diverges ? 1.5 : 1);
        }
        total = (struct cost){total.scalar + own.scalar, total.vector + own.vector};
    }
    return total;
}

bool target_has(LLVMValueRef function, const char *feature)
{
    static const char key[] = "target-features";
    unsigned length = 0;
    LLVMAttributeRef features =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, sizeof key - 1);
    const char *text = features ? LLVMGetStringAttributeValue(features, &length) : "";
    return memmem(text, length, feature, strlen(feature));
}

static unsigned register_bytes(LLVMValueRef function)
{
    return target_has(function, "+avx512f") ? 64 : target_has(function, "+avx") ? 32 : 16;
}

static void choose_width(struct lanes *l, bool nested)
{
    unsigned widest = 4, bytes = register_bytes(l->n->function->source);
    WALK(op, l->body)
        if (op->out.count == 1 && llvm_is_float(op->out.at[0]->type) &&
            lanes_vary(l, op->out.at[0]))
            widest = MAX(widest, ir_bytes(l->n->p, op->out.at[0]->type));
    /* An innermost loop is often short, and what does not fill a register runs slowly. */
    l->register_lanes = (nested ? bytes : MIN(bytes, 32)) / widest;
    l->width = nested ? MIN(JAM * l->register_lanes, 32) : l->register_lanes;
}

static const char *widening_objection(struct lanes *l)
{
    bool nested = has_inner_loop(l->body);
    int64_t count;
    WALK(op, l->body)
        if (!can_widen(l, op))
            return op->code == OP_LOOP ? "an inner loop's length differs between iterations"
                                       : "it holds a call, a check or an operation on vectors";
    choose_width(l, nested);
    while (ir_integer(l->loop->in.at[0], &count) && count < l->width &&
           l->width > l->register_lanes)
        l->width /= 2;
    struct cost cost = region_cost(l, l->body);
    if ((ir_integer(l->loop->in.at[0], &count) && count < l->width) ||
        l->width * cost.scalar < (nested ? LEAST_OUTER_GAIN : LEAST_GAIN) * cost.vector)
        return "it would not be faster";
    return NULL;
}

static bool is_short(const struct region *body)
{
    unsigned count = 0;
    WALK(op, body)
        if (++count > MOST_OPERATIONS)
            return false;
    return true;
}

static bool vectorize(struct nest *n, struct op *loop, bool outer)
{
    struct lanes l = {.n = n, .loop = loop, .body = loop->arm[0], .index = loop_index(loop)};
    if (!is_short(l.body) || !nest_afford(n, l.body))
        return false;
    const char *why = lanes_classify_carried(&l);
    if (!why && outer)
        find_privates(&l);
    why = why ? why : lanes_find_dependences(&l);
    bool any_order = !why && !l.tests.count && !l.narrow.count;
    if (!why) {
        lanes_find_varying(&l);
        why = widening_objection(&l);
    }
    if (why && any_order && l.body->twin_counter) {
        ir_replace(l.body->twin_counter, l.body->params.at[0]);
        nest_remark(n, l.body, "its reverse runs upwards");
    }
    const char *subject = l.body->twin ? "its reverse is " : "";
    nest_remark(n, l.body,
                why ? arena_printf(n->p->arena, "%snot vectorised: %s", subject, why)
                    : arena_printf(n->p->arena, "%svectorised in %u lanes%s", subject, l.width,
                                   l.tests.count ? " if its arrays are apart" : ""));
    if (!why)
        lanes_widen(&l);
    return !why;
}

static bool defeats_llvm(const struct region *body)
{
    WALK(op, body)
        if (ir_calls_library(op) || (op->code == LLVMStore && op->access.plane == PLANE_TAPE))
            return true;
    return false;
}

static bool carries_tangent(const struct op *loop)
{
    EACH(i, loop->out)
        if (loop->out.at[i]->linear)
            return true;
    return false;
}

void vectorize_loops(struct nest *n, struct region *region, bool outer)
{
    bool tangents = n->a->request->mode == MODE_TANGENT;
    EACH_OP(op, region) {
        const struct region *body = op->arm[0];
        bool candidate = op->code == OP_LOOP && op->counted && !op->remainder &&
                         (outer ? body->fused || (tangents && carries_tangent(op))
                                : (body->twin || defeats_llvm(body)) && !has_inner_loop(body));
        if (candidate && vectorize(n, op, outer))
            continue;
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            vectorize_loops(n, op->arm[i], outer);
    }
}

static bool holds_vectors(const struct region *body)
{
    WALK(op, body)
        if (op->remainder || (ir_address(op) && llvm_lanes(accessed_type(op)) > 1))
            return true;
    return false;
}

void jam_loops(struct nest *n, struct region *region)
{
    EACH_OP(op, region) {
        struct lanes l = {.n = n, .loop = op, .body = op->arm[0], .jams = true};
        if (op->remainder)
            continue;
        if (op->code == OP_LOOP && op->counted && !l.body->releases && is_short(l.body) &&
            has_inner_loop(l.body) && !holds_vectors(l.body) && nest_afford(n, l.body)) {
            l.index = loop_index(op);
            if (!lanes_classify_carried(&l) && !lanes_find_dependences(&l)) {
                lanes_find_varying(&l);
                lanes_jam(&l);
            }
        }
        if (l.blocked) {
            nest_remark(n, l.body,
                        l.body->twin ? "its reverse is unrolled and jammed"
                                     : "unrolled and jammed");
            jam_loops(n, l.blocked->arm[0]);
        }
        for (unsigned i = 0; i < 2 && op->arm[i] && !l.blocked; i++)
            jam_loops(n, op->arm[i]);
    }
}
