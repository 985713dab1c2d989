/* A loop of n steps runs in blocks of about sqrt(n) (Griewank, 1992). The forward sweep keeps only
 * a snapshot of the loop's state for each block. The reverse sweep restores each snapshot, runs its
 * block again with the tape, and undoes that. A short loop takes the plain version instead.
 *
 *   for each block:  save; the loop without its shadows
 *   for each block, backwards:  restore; the loop; its twin */
#include "loops/nest.h"

#include "analysis/calls.h"
#include "reverse/plan.h"

/* A tape that outgrows the caches costs more than a second run of cheap arithmetic. */
#define CACHED_BYTES (UINT64_C(1) << 24)
enum { MOST_BLOCKS = 32, ASSUMED_TRIPS = 16, FACTOR_BYTES = 8, LEAST_SAVING = 16 };

/* A block of memory that the loop writes. */
struct block {
    struct op *allocation;
    struct value *address, *bytes, *snapshot;
};

struct checkpoint {
    struct nest *n;
    struct op *loop, *twin;
    VEC(struct block) blocks;
    struct map state; /* their objects */
    touch_list reads;
    bool calls_library;
};

static bool is_local(const struct checkpoint *c, const struct object *object)
{
    const struct op *made = object->allocation;
    return made &&
           (made->region->function != c->n->function || ir_within(made->region, c->loop->arm[0]));
}

/* Each block of the object must be allocated once, before the loop, and be freed by this function.
 */
static bool add_state(struct checkpoint *c, struct object *object)
{
    const op_list *accesses = map_get(&c->n->accesses, object);
    if (!map_add(&c->n->arena, &c->state, object))
        return true;
    EACH(i, *accesses) {
        struct op *op = accesses->at[i];
        unsigned time = nest_span(c->n, op).first;
        if (call_is(op, MODEL_FREE) && time <= nest_span(c->n, c->loop).last)
            return false;
        if (op->access.plane != PLANE_PRIMAL ||
            (op->code != LLVMAlloca && !call_is(op, MODEL_ALLOCATE)))
            continue;
        if (op->catches || op->region->loop_depth || !time || time > nest_span(c->n, c->loop).first)
            return false;
        PUSH(&c->n->arena, c->blocks, {.allocation = op});
    }
    return nest_owns(object) && c->blocks.count <= MOST_BLOCKS;
}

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
            touch->access.object->needs_shadow && !is_local(c, touch->access.object))
            found |= !moves_with(c, touch->op);
    }
    return found;
}

static const char *objection(struct checkpoint *c, touch_list touches)
{
    EACH(i, touches) {
        const struct touch *touch = &touches.at[i];
        if (touch->effects & EFFECT_UNKNOWN)
            return "it has effects that must not be repeated";
        if (touch->access.plane == PLANE_TAPE || is_local(c, touch->access.object))
            continue;
        if (touch->effects == EFFECT_READ && !touch->access.object->transient)
            PUSH(&c->n->arena, c->reads, *touch);
        else if (touch->access.plane != PLANE_PRIMAL || !add_state(c, touch->access.object))
            return "its state is the caller's memory, or is reached through pointers that it "
                   "changes";
    }
    return stays_readable(c->n, c->loop, c->reads, &c->state)
               ? NULL
               : "what it reads may be overwritten afterwards";
}

/* Roughly the bytes that one run of a region of the reverse sweep takes from the tape. */
static const struct poly *tape_estimate(struct checkpoint *c, const struct region *region)
{
    struct algebra *g = &c->n->g;
    const struct poly *sum = poly_number(g, 0);
    EACH_OP(op, region) {
        const struct poly *trips =
            op->code == OP_LOOP ? poly_of(g, op->in.at[0]) : poly_number(g, 1);
        if (!nest_in_scope(c->n, trips, c->loop))
            trips = poly_number(g, ASSUMED_TRIPS);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++) {
            const struct poly *more =
                poly_add(g, sum, 1, poly_multiply(g, trips, tape_estimate(c, op->arm[i])));
            sum = more ? more : sum;
        }
        bool cached = op->code == OP_SCALE && ir_inside(op->in.at[1], c->loop->arm[0]);
        const struct poly *more = poly_add(
            g, sum, FACTOR_BYTES, poly_number(g, cached + (op->callee ? ASSUMED_TRIPS : 0)));
        sum = more ? more : sum;
    }
    return sum;
}

/* The shadows of what one step allocates stay on the tape, with all their lanes. */
static const struct poly *with_shadows(struct checkpoint *c, const struct poly *sum)
{
    WALK(op, c->loop->arm[0]) {
        const struct object *object = op->access.object;
        if (!object || !object->needs_shadow || op->access.plane != PLANE_PRIMAL ||
            (op->code != LLVMAlloca && !call_is(op, MODEL_ALLOCATE)))
            continue;
        const struct poly *bytes = allocation_bytes(c->n, op),
                          *more = poly_add(&c->n->g, sum, MAX(1, c->n->a->request->width), bytes);
        sum = more && nest_in_scope(c->n, bytes, c->loop) ? more : sum;
    }
    return sum;
}

/* Brings an allocation out of the ifs around it; a block that was not allocated has no bytes. */
static void locate(struct checkpoint *c, struct block *block)
{
    struct builder b = build_after(c->n->p, block->allocation);
    struct value *null = build_zero(&b, b.p->ptr), *none = build_size(&b, 0);
    block->address = block->allocation->out.at[0];
    block->bytes = build_select(&b, build_compare(&b, LLVMIntEQ, block->address, null), none,
                                allocation_size(&b, block->allocation));
    block->address = export_or_zero(&b, block->address, b.region, c->loop->region);
    block->bytes = export_or_zero(&b, block->bytes, b.region, c->loop->region);
    block->allocation->access.object->kept = true;
}

struct schedule {
    struct value *worthwhile, *length; /* of a block, in steps */
};

static struct value *real(struct builder *b, struct value *number)
{
    return build_cast(b, LLVMUIToFP, number, LLVMDoubleTypeInContext(b->p->context));
}

/* Snapshots and one block's tape together are least when they are equal. */
static struct schedule schedule(struct checkpoint *c, const struct poly *estimate)
{
    struct builder before = build_before(c->n->p, c->loop), *b = &before;
    struct value *bytes = build_size(b, UINT64_C(8) * c->loop->in.count);
    EACH(i, c->blocks) {
        locate(c, &c->blocks.at[i]);
        bytes = build_binary(b, LLVMAdd, bytes, c->blocks.at[i].bytes);
    }
    struct value *one = build_size(b, 1), *state = real(b, bytes),
                 *steps = real(b, c->loop->in.at[0]);
    struct value *step =
        real(b, build_intrinsic(b, "llvm.smax", VALUES(poly_build(&c->n->g, b, estimate), one)));
    uint64_t limit = c->n->settings->tape_budget / 2;
    if (c->blocks.count && !c->calls_library)
        limit = MIN(limit, CACHED_BYTES);
    struct value *least = build_intrinsic(
        b, "llvm.maxnum",
        VALUES(build_real(b, state->type, (double)limit),
               build_binary(b, LLVMFMul, state, build_real(b, state->type, LEAST_SAVING))));
    struct value *square = build_binary(b, LLVMFDiv, build_binary(b, LLVMFMul, steps, state), step);
    struct value *length =
        build_cast(b, LLVMFPToUI, build_intrinsic(b, "llvm.sqrt", VALUES(square)), b->p->i64);
    return (struct schedule){
        build_compare(b, LLVMRealOGT, build_binary(b, LLVMFMul, steps, step), least),
        build_binary(b, LLVMAdd, length, one)};
}

static void copy_block(struct builder *b, const struct block *block, bool saving)
{
    struct access tape = {.plane = PLANE_TAPE}, primal = block->allocation->access;
    struct op *copy = build_segment(b, OP_COPY, saving ? block->snapshot : block->address,
                                    saving ? block->address : block->snapshot, block->bytes,
                                    (struct segment){0, 1, 1, NULL});
    copy->access = saving ? tape : primal;
    copy->source_access = saving ? primal : tape;
}

/* A loop over blocks that carries what `inner` does. */
static struct op *build_outer(struct builder *b, const struct op *inner, struct value *count)
{
    struct op *outer = build_loop(b, count);
    for (unsigned i = 1; i < inner->in.count; i++)
        build_carry(b, outer, inner->in.at[i], inner->out.at[i]->linear);
    *b = build_at_end(b, outer->arm[0]);
    return outer;
}

/* A copy of the loop for one block, that starts from the state of `outer`. */
static struct op *copy_for_block(struct copier *copier, struct builder *b, const struct op *loop,
                                 const struct op *outer, struct value *count)
{
    struct op *copy = copy_op(copier, b, loop);
    EACH(i, copy->in)
        copy->in.at[i] = i ? outer->arm[0]->params.at[i] : count;
    return copy;
}

static void yield_results(struct op *outer, const struct op *inner)
{
    for (unsigned i = 1; i < inner->out.count; i++)
        outer->arm[0]->yields.at[i] = inner->out.at[i];
}

static void merge_versions(struct program *p, struct op *branch, const struct op *blocked,
                           struct op *plain)
{
    value_list results = move_into(p, plain, branch->arm[1]);
    EACH(i, results)
        merge_as(p, branch, results.at[i], i ? blocked->out.at[i] : plain->in.at[0],
                 plain->out.at[i]);
}

static void checkpoint(struct checkpoint *c, struct schedule schedule)
{
    struct program *p = c->n->p;
    struct builder b = build_before(p, c->loop), r = build_before(p, c->twin);
    struct op *branch = build_if(&b, schedule.worthwhile),
              *twin_branch = build_if(&r, schedule.worthwhile);
    struct value *steps = c->loop->in.at[0], *one = build_size(&b, 1);
    b = build_at_end(&b, branch->arm[0]);
    struct value *blocks = build_binary(
        &b, LLVMAdd,
        build_binary(&b, LLVMUDiv, build_binary(&b, LLVMSub, steps, one), schedule.length), one);
    struct op *outer = build_outer(&b, c->loop, blocks);
    struct value *first = build_binary(&b, LLVMMul, outer->arm[0]->params.at[0], schedule.length);
    struct value *count = build_intrinsic(
        &b, "llvm.umin", VALUES(build_binary(&b, LLVMSub, steps, first), schedule.length));
    EACH(i, c->blocks) {
        c->blocks.at[i].snapshot = build_reserve(&b, c->blocks.at[i].bytes, 32);
        copy_block(&b, &c->blocks.at[i], true);
    }
    struct op *untaped = copy_for_block(&(struct copier){.p = p}, &b, c->loop, outer, count);
    untaped->arm[0]->releases = true;
    shift_counter(p, untaped, first);
    yield_results(outer, untaped);

    r = build_at_end(&r, twin_branch->arm[0]);
    struct op *twin_outer = build_outer(&r, c->twin, blocks);
    EACH(i, c->blocks)
        copy_block(&r, &c->blocks.at[i], false);
    struct copier copier = {.p = p};
    struct op *replay = copy_for_block(&copier, &r, c->loop, outer, count);
    yield_results(twin_outer, copy_for_block(&copier, &r, c->twin, twin_outer, count));
    shift_counter(p, replay, first);
    twin_outer->arm[0]->twin = outer->arm[0];
    twin_outer->arm[0]->releases = true;
    for (unsigned i = 0; i < 2; i++)
        twin_branch->arm[i]->twin = branch->arm[i];
    merge_versions(p, branch, outer, c->loop);
    merge_versions(p, twin_branch, twin_outer, c->twin);
}

static void consider(struct nest *n, struct op *loop)
{
    struct checkpoint c = {.n = n, .loop = loop, .twin = loop->arm[0]->undone_by->owner};
    touch_list touches = {0};
    int64_t bytes;
    nest_touches(n, loop, &touches);
    const struct poly *estimate = with_shadows(&c, tape_estimate(&c, c.twin->arm[0]));
    if (n->budget < 0 || !steps_through_time(&c, touches) ||
        (poly_is_number(poly_multiply(&n->g, estimate, poly_of(&n->g, loop->in.at[0])), &bytes) &&
         (uint64_t)bytes <= MIN(CACHED_BYTES, n->settings->tape_budget / 2)))
        return;
    const char *why =
        loop->counted ? objection(&c, touches) : "its steps are not counted beforehand";
    nest_remark(n, loop->arm[0],
                why ? arena_printf(n->p->arena, "not checkpointed: %s", why)
                    : "checkpointed if its tape would be large");
    if (why)
        return;
    WALK(op, loop->arm[0])
        c.calls_library |= ir_calls_library(op);
    keep_readable(c.reads);
    checkpoint(&c, schedule(&c, estimate));
}

void checkpoint_loops(struct nest *n)
{
    enum { MOST_LOOPS = 4 };
    op_list loops = {0};
    WALK(op, n->function->body)
        if (op->code == OP_LOOP && !op->region->loop_depth && op->arm[0]->undone_by)
            PUSH(&n->arena, loops, op);
    unsigned before = n->p->op_count, done = 0;
    for (unsigned i = 0; i < loops.count && done < MOST_LOOPS; i++) {
        consider(n, loops.at[i]);
        if (n->p->op_count != before) {
            nest_survey(n, n->function);
            done++;
        }
        before = n->p->op_count;
    }
}
