/* Whether a loop can run in the lanes of vectors, and in how many. */
#include "lanes/lanes.h"

#include "analysis/calls.h"
#include "analysis/moves.h"

#include <string.h>

/* A loop that holds others takes JAM registers for each value, to hide latency and to share the
 * cost of adding lanes up; twice as many if it has few values and there are 32 registers. Gains are
 * estimated speed-ups, below which LLVM does as well. */
enum { JAM = 4, LONG_LOOP = 6, FEW_FLOATS = 8 };
enum { TANGENT_REGISTERS = 4 }; /* for each linear value in vector mode */
#define LEAST_GAIN 1.3
#define LEAST_OUTER_GAIN 1.8

bool is_wide_tangent(const struct lanes *l, const struct op *op, LLVMTypeRef type)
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
    return op->code == OP_IF ||
           (ir_is_pure(op) && (op->out.count == 1 || lanes_call_in_turn(l, op)) &&
            !(varies && ir_may_trap(op) && lanes_diverge(l, op->region)));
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
    return lanes_have_masks(l);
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
    bool roomy = nest_has_room(l->n, ROOM_FOR_TIERS);
    if (nested && jammed > lanes && roomy)
        lanes_add_tier(l, (struct tier){jammed, jammed, jammed});
    if (nested || l->body->fused || l->body->jammed || bytes < 64) {
        lanes_add_tier(l, (struct tier){lanes, least, least});
    } else {
        if (roomy)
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
    l->gain = lanes_estimate_gain(l);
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
