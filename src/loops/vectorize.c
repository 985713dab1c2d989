/* Whether a loop can run in the lanes of vectors, and what that would gain. */
#include "loops/lanes.h"

#include "analysis/calls.h"
#include "analysis/moves.h"

#include <string.h>

/* A loop that holds others takes JAM registers for each value, to hide latency and to share the
 * cost of adding lanes up; twice as many if it has few values and there are 32 registers. Gains are
 * estimated speed-ups, below which LLVM does as well. */
enum { JAM = 4, LONG_LOOP = 6, FEW_FLOATS = 8, ASSUMED_TRIPS = 8, CALL_COST = 12 };
enum { TANGENT_REGISTERS = 4 }; /* for each linear value in vector mode */
#define LEAST_GAIN 1.3
#define LEAST_OUTER_GAIN 1.8

/* LLVM joins a sine and a cosine into one call only if they are scalars. */
bool is_elementwise(const struct op *call)
{
    EACH(i, call->in)
        if (call->in.at[i]->type != call->out.at[0]->type)
            return false;
    return LLVMGetIntrinsicID(call->target) && !ir_calls(call, "llvm.x86.") &&
           !ir_calls(call, "llvm.aarch64.") && !ir_calls(call, "llvm.expect.") &&
           !ir_calls(call, "llvm.sin.") && !ir_calls(call, "llvm.cos.");
}

/* In vector mode: a tangent, an adjoint or a factor of one. */
static bool is_wide_tangent(const struct lanes *l, const struct op *op, LLVMTypeRef type)
{
    return l->n->a->request->width > 1 && !l->skims && !op->verbatim && op->code != LLVMCall &&
           op->code != LLVMInsertElement && op->code != LLVMExtractElement &&
           op->code != LLVMBitCast && llvm_is_float(type) && llvm_lanes(type) > 1 &&
           ir_bytes(l->n->p, llvm_scalar_type(type)) <= 8 &&
           ir_bytes(l->n->p, type) <= WIDEST_TANGENT;
}

static bool has_lane_types(const struct lanes *l, const struct op *op)
{
    for (unsigned i = 0; i < op->in.count + op->out.count; i++) {
        const struct value *value = i < op->in.count ? op->in.at[i] : op->out.at[i - op->in.count];
        LLVMTypeRef type = value->type;
        bool one_address = value == ir_address(op) && llvm_lanes(type) > 1 &&
                           !lanes_vary(l, value) && !lanes_private(l, op);
        if (!one_address && !is_wide_tangent(l, op, type) &&
            (llvm_scalar_type(type) != type || ir_bytes(l->n->p, type) > 8 ||
             (llvm_is_pointer(type) && type != l->n->p->ptr)))
            return false;
    }
    return true;
}

/* Lanes that are masked off are sent to spare memory. To a request that differentiates this one in
 * turn, that would make one object of all that they access. */
static bool needs_spare(const struct lanes *l, const struct op *op)
{
    return ir_address(op) && lanes_vary(l, ir_address(op)) && lanes_diverge(l, op->region) &&
           !lanes_is_record(l, op);
}

/* All the lanes leave together, and the later ones have left no trace by then. */
static bool may_leave(const struct lanes *l, const struct op *exit)
{
    EACH(i, l->clusters)
        if (l->clusters.at[i]->touch.effects & EFFECT_WRITE)
            return false;
    return !lanes_diverge(l, exit->region);
}

bool lanes_can_widen(const struct lanes *l, const struct op *op)
{
    bool varies = lanes_any_varies(l, &op->in) || lanes_any_varies(l, &op->out);
    if ((varies || (ir_address(op) && op->code != LLVMLoad)) && !has_lane_types(l, op))
        return false;
    if (l->n->a->request->nested && needs_spare(l, op))
        return false;
    if (op->code == OP_LOOP)
        return lanes_agree(l, op);
    if (op->code == OP_ABANDON || op->code == OP_KEEP)
        return !varies && (!op->exit || may_leave(l, op));
    if (manages_block(op))
        return !varies && (lanes_private(l, op) || ir_marks_stack(op)) &&
               (!op->exit || may_leave(l, op));
    if (op->code == LLVMStore && !lanes_private(l, op))
        return lanes_vary(l, ir_address(op));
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
    if (lanes_private(l, op))
        return (struct cost){each, each * registers};
    if (!lanes_vary(l, ir_address(op)))
        return (struct cost){each, op->code == OP_ACCUMULATE ? registers + 4 : 1};
    if (lanes_record_size(l, map_get(&l->cluster_of, op)))
        return (struct cost){
            each, registers * (lanes_record_size(l, map_get(&l->cluster_of, op)) > 1 ? 1.5 : 1)};
    if (lanes_are_adjacent(l, op))
        return (struct cost){each, each * registers};
    double shared = map_get(&l->partners, op) ? 0.6 : 1;
    return (struct cost){each,
                         l->width * shared * (each + (lanes_diverge(l, op->region) ? 1.5 : 0.25))};
}

/* What fills registers already gains only where all iterations share it. */
static struct cost wide_tangent_cost(const struct lanes *l, const struct op *op)
{
    double each = op->code == OP_ACCUMULATE ? 2 : op->code == OP_SHUFFLE ? 0.5 : 1;
    if (!ir_address(op))
        return (struct cost){each, lanes_any_varies(l, &op->in) ? each * l->width : each};
    if (llvm_lanes(ir_address(op)->type) > 1)
        each *= llvm_lanes(ir_address(op)->type) / 2.0;
    bool shared = !lanes_private(l, op) && !lanes_vary(l, ir_address(op));
    return (struct cost){each, !shared                ? each * l->width
                               : op->code == LLVMLoad ? each
                                                      : each + l->width / 2.0};
}

static struct cost op_cost(const struct lanes *l, const struct op *op)
{
    double registers = (double)l->width / l->register_lanes;
    if (ir_address(op)
            ? is_wide_tangent(l, op, accessed_type(op))
            : !op->arm[0] && op->out.count && is_wide_tangent(l, op, op->out.at[0]->type))
        return wide_tangent_cost(l, op);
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
        double weight = op->code == OP_LOOP ? ASSUMED_TRIPS : diverges ? 0.2 : 0.5;
        for (unsigned i = 0; i < 2 && op->arm[i]; i++) {
            struct cost arm = region_cost(l, op->arm[i]);
            own.scalar += weight * arm.scalar;
            own.vector += weight * arm.vector * (diverges ? 1.5 : 1);
        }
        total = (struct cost){total.scalar + own.scalar, total.vector + own.vector};
    }
    return total;
}

/* Whether the lanes past the loop's end can be masked off, and cost little then. */
static bool can_mask(const struct lanes *l)
{
    for (unsigned i = 1; i < l->loop->in.count; i++)
        if (l->carriages[i] == CARRY_LAST)
            return false;
    WALK(op, l->body)
        if (op->atomic || (ir_may_trap(op) && lanes_any_varies(l, &op->in)))
            return false;
    return !l->n->a->request->nested && llvm_target_has(l->n->function->source, "+avx512vl");
}

/* A masked store holds up the loads that follow it, which only a loop with much to do makes up
 * for. An innermost loop is often short, and leaves less over if it fills half a long register. */
static void choose_tiers(struct lanes *l, bool nested)
{
    unsigned widest = 4, floats = 0, bytes = llvm_vector_bytes(l->n->function->source);
    WALK(op, l->body)
        if (op->out.count && llvm_is_float(LAST(op->out)->type) && lanes_vary(l, LAST(op->out))) {
            floats += op->region != l->body;
            widest = MAX(widest, ir_bytes(l->n->p, LAST(op->out)->type));
        }
    if (widest > 8) {
        l->width = l->register_lanes = 2;
        while (2 * l->width * widest <= TANGENT_REGISTERS * bytes && l->width < bytes / 8)
            l->width = l->register_lanes *= 2;
        lanes_add_tier(l, (struct tier){l->width, l->width, l->width});
        return;
    }
    unsigned lanes = l->register_lanes = bytes / widest, half = lanes / 2;
    unsigned jammed =
        MIN((floats <= FEW_FLOATS && bytes == 64 ? 2 * JAM : JAM) * lanes, WIDEST_BLOCK);
    /* Differentiating the loop again at least doubles its values. */
    jammed /= l->n->a->request->nested ? JAM : 1;
    unsigned least = nested && can_mask(l) ? (lanes + 2) / 3 : lanes;
    if (nested && jammed > lanes)
        lanes_add_tier(l, (struct tier){jammed, jammed, jammed});
    if (nested || l->body->fused || l->body->jammed || bytes < 64) {
        lanes_add_tier(l, (struct tier){lanes, least, least});
    } else {
        lanes_add_tier(l, (struct tier){lanes, lanes, LONG_LOOP * lanes});
        lanes_add_tier(l, (struct tier){half, half, half});
    }
    l->width = l->tiers[0].width;
    l->register_lanes = MIN(lanes, l->width);
}

static const char *widening_objection(struct lanes *l)
{
    bool nested = has_inner_loop(l->body);
    WALK(op, l->body)
        if (!lanes_can_widen(l, op))
            return op->code == OP_LOOP ? "an inner loop's length differs between iterations"
                                       : "it holds a call, a check or an operation on vectors";
    lanes_find_partners(l);
    choose_tiers(l, nested);
    if (!l->tier_count)
        return "it is too short";
    struct cost cost = region_cost(l, l->body);
    l->gain = l->width * cost.scalar / cost.vector;
    if (l->gain < (nested && l->n->a->request->width <= 1 ? LEAST_OUTER_GAIN : LEAST_GAIN))
        return "it would not be faster";
    return NULL;
}

const char *lanes_assess(struct lanes *l, bool with_privates)
{
    const char *why = lanes_classify_carried(l);
    if (!why && with_privates)
        lanes_find_privates(l);
    why = why ? why : lanes_find_dependences(l);
    l->any_order = !why && !l->tests.count && !l->narrow.count;
    if (why)
        return why;
    lanes_find_varying(l);
    return widening_objection(l);
}
