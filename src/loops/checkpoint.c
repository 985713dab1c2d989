/* A loop of time steps runs as usual until its tape is seen to grow too long. The rest of its n
 * steps run in blocks of about sqrt(n) (Griewank, 1992), for which the forward sweep keeps only a
 * snapshot of the state. The reverse sweep restores each snapshot, runs its block again with the
 * tape, and undoes that.
 *
 *   the loop, for a while
 *   for each block:  save; the loop without its shadows
 *   for each block, backwards:  restore; the loop; its twin
 *   the twin of the first part */
#include "loops/state.h"

#include <math.h>

/* A tape that outgrows the caches costs more than a second run of cheap arithmetic. */
#define CACHED_BYTES (UINT64_C(1) << 24)
enum { FACTOR_BYTES = 8, LEAST_SAVING = 16 };

struct checkpoint {
    struct nest *n;
    struct op *loop, *twin;
    struct state state;
    struct value *steps; /* NULL if they are not counted beforehand */
};

static bool moves_with(struct checkpoint *c, const struct op *op)
{
    int64_t slope;
    const struct poly *address = poly_of(&c->n->g, ir_address(op) ? ir_address(op) : op->in.at[0]);
    const struct value *unknown = poly_atom_inside(address, c->loop->arm[0], NULL);
    while (unknown && unknown->region != c->loop->arm[0] && address) {
        address =
            poly_substitute(&c->n->g, address, (struct value *)unknown, poly_number(&c->n->g, 0));
        unknown = address ? poly_atom_inside(address, c->loop->arm[0], NULL) : NULL;
    }
    if (unknown && poly_unwrapped(&c->n->g, unknown))
        address = poly_unwrapped(&c->n->g, unknown);
    return !poly_is_number(poly_slope(&c->n->g, address, loop_index(c->loop)), &slope) || slope;
}

/* Time steps rewrite their state, in memory or in registers, where other loops fill an array. */
static bool steps_through_time(struct checkpoint *c, touch_list touches)
{
    bool found = false;
    for (unsigned i = 1; i < c->twin->in.count; i++)
        found |= !is_sum(c->n, c->twin, i, &(struct map){0});
    EACH(i, touches) {
        const struct touch *touch = &touches.at[i];
        if (touch->effects == EFFECT_WRITE && touch->access.plane == PLANE_PRIMAL &&
            touch->access.object->needs_shadow && !state_is_local(&c->state, touch->access.object))
            found |= !moves_with(c, touch->op);
    }
    return found;
}

static double trips_of(const struct op *loop)
{
    int64_t count;
    return loop->counted && ir_integer(loop->in.at[0], &count) ? (double)count : INFINITY;
}

/* Roughly the bytes that a region of the reverse sweep takes from the tape; infinite if only the
 * run can tell. */
static double tape_estimate(const struct checkpoint *c, const struct region *region)
{
    double sum = 0;
    EACH_OP(op, region) {
        if (op->code == OP_SCALE && ir_inside(op->in.at[1], c->loop->arm[0]))
            sum += MAX(FACTOR_BYTES, ir_bytes(c->n->p, op->in.at[1]->type));
        for (unsigned i = 0; i < 2 && op->arm[i]; i++) {
            double inner = tape_estimate(c, op->arm[i]);
            sum += op->code == OP_LOOP && inner > 0 ? inner * trips_of(op) : inner;
        }
        sum += op->callee ? INFINITY : 0;
    }
    return sum;
}

/* The shadows of what a step allocates stay on the tape too. */
static double step_estimate(const struct checkpoint *c)
{
    WALK(op, c->loop->arm[0])
        if (op->code == OP_RESERVE)
            return INFINITY;
    return tape_estimate(c, c->twin->arm[0]);
}

static struct value *real(struct builder *b, struct value *number)
{
    return build_cast(b, LLVMUIToFP, number, LLVMDoubleTypeInContext(b->p->context));
}

static struct value *tape_used(struct builder *b)
{
    return build_runtime(b, "adcc_tape_used", VALUES(build_tape(b)));
}

/* The length of tape from which on checkpoints are taken. */
static struct value *tape_limit(struct checkpoint *c, struct builder *b)
{
    uint64_t limit = c->n->settings->tape_budget / (c->steps ? 2 : 4);
    bool cheap = c->steps && c->state.blocks.count;
    WALK(op, c->loop->arm[0])
        cheap &= !ir_calls_library(op);
    struct value *state = real(b, c->state.known_bytes);
    return build_intrinsic(
        b, "llvm.maxnum",
        VALUES(build_real(b, state->type, (double)(cheap ? MIN(limit, CACHED_BYTES) : limit)),
               build_binary(b, LLVMFMul, state, build_real(b, state->type, LEAST_SAVING))));
}

/* Has a loop that is not counted stop early unless `on`. Gives whether it would have gone on. */
static struct value *stop_unless(struct builder *b, struct op *loop, struct value *on)
{
    struct region *body = loop->arm[0];
    build_carry(b, loop, build_int(b, b->p->i1, 0), false);
    LAST(body->yields) = body->yields.at[0];
    body->yields.at[0] = build_select(b, on, body->yields.at[0], build_int(b, b->p->i1, 0));
    return LAST(loop->out);
}

/* Ends the loop once its tape would be too long, and gives whether steps are left. */
static struct value *cut_short(struct checkpoint *c, struct value *start, double step_bytes)
{
    struct op *loop = c->loop;
    struct builder b = build_before(c->n->p, loop);
    struct value *limit = tape_limit(c, &b), *one = build_size(&b, 1);
    if (c->steps && isfinite(step_bytes)) {
        struct value *all =
            build_binary(&b, LLVMFMul, real(&b, c->steps), build_real(&b, limit->type, step_bytes));
        loop->in.at[0] =
            build_select(&b, build_compare(&b, LLVMRealOGT, all, limit), one, c->steps);
        return build_compare(&b, LLVMIntNE, loop->in.at[0], c->steps);
    }
    b = build_at_end(&b, loop->arm[0]);
    struct value *used = real(&b, build_binary(&b, LLVMSub, tape_used(&b), start));
    if (c->steps) {
        struct value *done = build_binary(&b, LLVMAdd, loop->arm[0]->params.at[0], one);
        used = build_binary(&b, LLVMFMul, used, real(&b, c->steps));
        limit = build_binary(&b, LLVMFMul, limit, real(&b, done));
        loop->counted = false;
        loop->in.at[0] = build_size(&b, 0);
        loop->arm[0]->yields.at[0] = build_compare(&b, LLVMIntNE, done, c->steps);
    }
    return stop_unless(&b, loop, build_compare(&b, LLVMRealOLE, used, limit));
}

/* Snapshots and one block's tape together are least when they are equal. */
static struct value *block_length(struct builder *b, struct value *steps, struct value *state_bytes,
                                  struct value *step_bytes)
{
    struct value *square = build_binary(b, LLVMFMul, real(b, steps), real(b, state_bytes));
    struct value *root =
        build_intrinsic(b, "llvm.sqrt", VALUES(build_binary(b, LLVMFDiv, square, step_bytes)));
    return build_binary(b, LLVMAdd, build_cast(b, LLVMFPToUI, root, b->p->i64), build_size(b, 1));
}

/* The loop over blocks carries what the loop does, in the same places, and then the steps done. */
struct blocks {
    struct op *loop;
    struct value *first, *count; /* of the block at hand */
};

static void start_from(struct op *copy, const struct op *outer, unsigned carried)
{
    for (unsigned i = 1; i < carried; i++)
        copy->in.at[i] = outer->arm[0]->params.at[i];
}

static void yield_results(struct op *outer, const struct op *copy, unsigned carried)
{
    for (unsigned i = 1; i < carried; i++)
        outer->arm[0]->yields.at[i] = copy->out.at[i];
}

static struct blocks build_forward(struct checkpoint *c, struct builder *outside,
                                   struct value *start)
{
    struct builder b = *outside;
    unsigned carried = c->loop->in.count;
    struct value *done = c->loop->out.at[0], *one = build_size(&b, 1), *more;
    struct value *used =
        build_binary(&b, LLVMAdd, build_binary(&b, LLVMSub, tape_used(&b), start), done);
    struct value *step_bytes = build_binary(&b, LLVMFDiv, real(&b, used), real(&b, done));
    state_open(&c->state, &b);
    struct blocks blocks = {.loop = build_loop(&b, NULL)};
    for (unsigned i = 1; i < carried; i++)
        build_carry(&b, blocks.loop, c->loop->out.at[i], false);
    blocks.first = build_carry(&b, blocks.loop, done, false);
    state_close(&c->state, &b);

    b = build_at_end(&b, blocks.loop->arm[0]);
    struct value *length =
        block_length(&b, c->steps ? c->steps : blocks.first, state_save(&c->state, &b), step_bytes);
    if (c->steps)
        length = build_intrinsic(&b, "llvm.umin",
                                 VALUES(build_binary(&b, LLVMSub, c->steps, blocks.first), length));
    struct op *bare = copy_op(&(struct copier){.p = b.p}, &b, c->loop);
    start_from(bare, blocks.loop, carried);
    yield_results(blocks.loop, bare, carried);
    shift_counter(b.p, bare, blocks.first);
    bare->arm[0]->releases = true;
    blocks.count = c->steps ? bare->in.at[0] = length : bare->out.at[0];
    LAST(blocks.loop->arm[0]->yields) = done =
        build_binary(&b, LLVMAdd, blocks.first, blocks.count);
    if (c->steps) {
        more = build_compare(&b, LLVMIntNE, done, c->steps);
    } else {
        b = build_at_end(&b, bare->arm[0]);
        done = build_binary(&b, LLVMAdd, bare->arm[0]->params.at[0], one);
        more = stop_unless(&b, bare, build_compare(&b, LLVMIntNE, done, length));
    }
    blocks.loop->arm[0]->yields.at[0] = more;
    state_watch(&c->state, bare);
    return blocks;
}

static struct op *build_reverse(struct checkpoint *c, struct builder *outside, struct blocks blocks)
{
    struct op *outer = build_loop(outside, blocks.loop->out.at[0]);
    for (unsigned i = 1; i < c->twin->in.count; i++)
        build_carry(outside, outer, c->twin->in.at[i], true);
    struct builder b = build_at_end(outside, outer->arm[0]);
    state_restore(&c->state, &b);
    struct copier copier = {.p = b.p};
    struct op *again = copy_op(&copier, &b, c->loop), *twin = copy_op(&copier, &b, c->twin);
    start_from(again, blocks.loop, again->in.count);
    again->counted = true;
    again->arm[0]->yields.at[0] = build_int(&b, b.p->i1, 1);
    again->in.at[0] = twin->in.at[0] = blocks.count;
    shift_counter(b.p, again, blocks.first);
    start_from(twin, outer, twin->in.count);
    yield_results(outer, twin, twin->in.count);
    outer->arm[0]->twin = blocks.loop->arm[0];
    outer->arm[0]->releases = true;
    state_preserve_around(&c->state, outer);
    return outer;
}

/* The copies are made first, while the loop is as it was; their conditions are known last. */
static void checkpoint(struct checkpoint *c, double step_bytes)
{
    struct program *p = c->n->p;
    struct builder b = build_before(p, c->loop), r = build_before(p, c->twin);
    state_keep(&c->state);
    struct value *start = tape_used(&b);
    b = build_after(p, c->loop);
    struct op *branch = build_if(&b, build_poison(&b, p->i1)),
              *twin_branch = build_if(&r, branch->in.at[0]);
    value_list results = renew_results(p, c->loop);
    b = build_at_end(&b, branch->arm[0]);
    struct blocks blocks = build_forward(c, &b, start);
    r = build_at_end(&r, twin_branch->arm[0]);
    const struct op *reverse = build_reverse(c, &r, blocks);
    EACH(i, results)
        merge_as(p, branch, results.at[i], i ? blocks.loop->out.at[i] : LAST(blocks.loop->out),
                 c->loop->out.at[i]);
    for (unsigned i = 1; i < c->twin->in.count; i++)
        c->twin->in.at[i] = build_merge(&r, twin_branch, reverse->out.at[i], c->twin->in.at[i]);
    for (unsigned i = 0; i < 2; i++)
        twin_branch->arm[i]->twin = branch->arm[i];
    branch->in.at[0] = twin_branch->in.at[0] = cut_short(c, start, step_bytes);
    c->twin->in.at[0] = c->loop->counted ? c->loop->in.at[0] : c->loop->out.at[0];
}

static bool consider(struct nest *n, struct op *loop)
{
    struct checkpoint c = {n,
                           loop,
                           loop->arm[0]->undone_by->owner,
                           {.n = n, .loop = loop},
                           loop->counted ? loop->in.at[0] : NULL};
    touch_list touches = {0};
    nest_touches(n, loop, &touches);
    if (n->budget < 0 || !steps_through_time(&c, touches))
        return false;
    double step_bytes = step_estimate(&c);
    if (step_bytes == 0 ||
        step_bytes * trips_of(loop) <= (double)MIN(CACHED_BYTES, n->settings->tape_budget / 2))
        return false;
    const char *why = state_find(&c.state, touches);
    nest_remark(n, loop->arm[0],
                why ? arena_printf(n->p->arena, "not checkpointed: %s", why)
                    : "checkpointed if its tape would be large");
    if (!why)
        checkpoint(&c, step_bytes);
    return !why;
}

/* Inside a fused loop, only steps over arrays are likely to be worth three copies of their code. */
static void find_loops(struct nest *n, const struct region *region, op_list *loops)
{
    EACH_OP(op, region) {
        struct region *body = op->arm[0];
        if (op->code == OP_LOOP && body->undone_by && (!region->loop_depth || has_inner_loop(body)))
            PUSH(&n->arena, *loops, op);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            if (op->code == OP_IF || (body->fused && !op->remainder))
                find_loops(n, op->arm[i], loops);
    }
}

void checkpoint_loops(struct nest *n)
{
    enum { MOST_LOOPS = 4 };
    op_list loops = {0};
    find_loops(n, n->function->body, &loops);
    for (unsigned i = 0, done = 0; i < loops.count && done < MOST_LOOPS; i++)
        if (consider(n, loops.at[i])) {
            nest_survey(n, n->function);
            done++;
        }
}
