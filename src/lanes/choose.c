/* Which loops are run in lanes. Before planning these are reductions, with whatever loops they
 * hold: LLVM vectorises innermost loops only. Afterwards they are the innermost loops of the
 * reverse sweep, which LLVM does not know may run upwards, or that their accumulations commute, and
 * those that call libm or write the tape or arrays of records, whose many arrays LLVM would have to
 * test. */
#include "lanes/lanes.h"

#include "support/debuginfo.h"

enum { MOST_OPERATIONS = 1500 };
#define CLEARLY_MORE 1.15
#define AMPLE_GAIN 3.0

bool lanes_is_short(const struct region *body)
{
    unsigned count = 0;
    WALK(op, body)
        if (++count > MOST_OPERATIONS)
            return false;
    return true;
}

static bool is_member(struct nest *n, const struct op *store)
{
    int64_t slope;
    return ir_is_loop_body(store->region) &&
           poly_is_number(
               poly_slope(&n->g, poly_of(&n->g, store->in.at[1]), loop_index(store->region->owner)),
               &slope) &&
           slope > ir_bytes(n->p, accessed_type(store));
}

static bool defeats_llvm(struct nest *n, const struct region *body)
{
    WALK(op, body)
        if (ir_calls_library(op) || (op->code == LLVMStore && op->access.plane == PLANE_TAPE) ||
            (op->code == LLVMStore && is_member(n, op)))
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

static bool holds_vectors(const struct region *body)
{
    WALK(op, body)
        if (op->remainder || (ir_address(op) && llvm_lanes(accessed_type(op)) > 1))
            return true;
    return false;
}

static bool is_candidate(struct nest *n, const struct op *op, bool outer)
{
    const struct region *body = op->arm[0];
    if (op->code != OP_LOOP || !op->counted || op->remainder ||
        (!outer && holds_vectors(body) && !body->twin))
        return false;
    /* What LLVM left over of a loop that it vectorised is short. */
    if (!outer && !holds_vectors(body) && loop_is_vectorised(n->p->arena, op->source))
        return false;
    bool wanted =
        outer ? body->fused || (n->a->request->mode == MODE_TANGENT && carries_tangent(op))
              : (body->twin || body->jammed || defeats_llvm(n, body)) && !has_inner_loop(body);
    return wanted && nest_has_room(n, ROOM_FOR_LANES) && lanes_is_short(body) &&
           nest_afford(n, body);
}

struct lanes lanes_of_loop(struct nest *n, struct op *loop)
{
    return (struct lanes){.n = n, .loop = loop, .body = loop->arm[0], .index = loop_index(loop)};
}

/* An innermost loop may be short, or only part of the work, so it must gain clearly more. */
static bool inner_gains_more(struct nest *n, const struct lanes *outer)
{
    WALK(op, outer->body) {
        if (!is_candidate(n, op, true))
            continue;
        struct lanes inner = lanes_of_loop(n, op);
        if (!lanes_assess(&inner, true) &&
            inner.gain > (has_inner_loop(op->arm[0]) ? 1 : CLEARLY_MORE) * outer->gain &&
            (has_inner_loop(op->arm[0]) || outer->gain < AMPLE_GAIN))
            return true;
    }
    return false;
}

static bool vectorize(struct nest *n, struct op *loop, bool outer)
{
    struct lanes l = lanes_of_loop(n, loop);
    const char *why = lanes_assess(&l, outer), *subject = l.body->twin ? "its reverse is " : "";
    if (!why && outer && inner_gains_more(n, &l))
        why = "an inner loop gains more";
    if (why && l.any_order && l.body->twin_counter) {
        ir_replace(l.body->twin_counter, l.body->params.at[0]);
        nest_remark(n, l.body, "its reverse runs upwards");
    }
    nest_remark(n, l.body,
                why ? arena_printf(n->p->arena, "%snot vectorised: %s", subject, why)
                    : arena_printf(n->p->arena, "%svectorised in %u lanes%s", subject, l.width,
                                   l.tests.count ? " if its arrays are apart" : ""));
    if (why)
        return false;
    lanes_widen(&l);
    return true;
}

static bool skim(struct nest *n, struct op *op)
{
    if (op->code != OP_LOOP || !op->counted || op->remainder)
        return false;
    struct lanes l = lanes_of_loop(n, op);
    if (!lanes_skim(&l))
        return false;
    nest_remark(n, l.body, "blocks that leave its extreme as it is are skipped");
    return true;
}

void vectorize_loops(struct nest *n, struct region *region, bool outer)
{
    EACH_OP(op, region) {
        if (is_candidate(n, op, outer) && vectorize(n, op, outer))
            continue;
        if (!outer && skim(n, op))
            continue;
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            vectorize_loops(n, op->arm[i], outer);
    }
}

void jam_loops(struct nest *n, struct region *region)
{
    EACH_OP(op, region) {
        struct lanes l = {.n = n, .loop = op, .body = op->arm[0], .jams = true};
        if (op->remainder)
            continue;
        if (op->code == OP_LOOP && op->counted && nest_has_room(n, ROOM_TO_JAM) &&
            lanes_is_short(l.body) && has_inner_loop(l.body) &&
            (n->a->request->width > 1 || !holds_vectors(l.body)) && nest_afford(n, l.body)) {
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
