/* The forward sweep is the inspector: it keeps the least and the greatest address of each stream,
 * so the extents are exact whatever the indices are. An address that moves in equal steps is looked
 * at only for the first and the last iteration, which leaves its loop as it was. */
#include "parallel/claims.h"

enum { LOOK_BUDGET = 64 };

struct measurer {
    struct program *p;
    const struct map *references;
};

enum motion { MOTION_NONE, MOTION_STEADY, MOTION_IRREGULAR };

static bool keeps_steps(const struct op *op, const enum motion *of)
{
    int64_t amount;
    switch (op->code) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMGetElementPtr:
        return true;
    case LLVMMul:
        return !of[0] || !of[1];
    case LLVMShl:
        return ir_integer(op->in.at[1], &amount);
    case LLVMOr:
        return op->verbatim && LLVMGetIsDisjoint(op->source);
    case LLVMTrunc:
        /* An index that wrapped at 32 bits would leap out of any array. */
        return LLVMGetIntTypeWidth(op->out.at[0]->type) >= 32;
    case LLVMSExt:
    case LLVMZExt:
        return true;
    default:
        return false;
    }
}

static bool can_repeat(const struct op *op)
{
    return op && ir_is_pure(op) && op->code != LLVMCall && op->code != LLVMFreeze &&
           !(op->code >= LLVMUDiv && op->code <= LLVMFRem) && llvm_lanes(op->out.at[0]->type) == 1;
}

static enum motion motion_of(const struct value *value, const struct region *body, unsigned *budget)
{
    if (!ir_inside(value, body))
        return MOTION_NONE;
    if (value == body->params.at[0])
        return MOTION_STEADY;
    if (!can_repeat(value->def) || !*budget)
        return MOTION_IRREGULAR;
    --*budget;
    enum motion of[value->def->in.count], most = MOTION_NONE;
    EACH(i, value->def->in) {
        of[i] = motion_of(value->def->in.at[i], body, budget);
        most = MAX(most, of[i]);
    }
    return most == MOTION_STEADY && !keeps_steps(value->def, of) ? MOTION_IRREGULAR : most;
}

static enum motion motion(const struct value *value, const struct region *body)
{
    return motion_of(value, body, &(unsigned){LOOK_BUDGET});
}

static struct value *in_iteration(struct builder *b, struct value *value, const struct region *body,
                                  struct value *counter)
{
    if (!ir_inside(value, body) || value == body->params.at[0])
        return ir_inside(value, body) ? counter : value;
    struct value **operands = NEW_ARRAY(b->p->arena, struct value *, value->def->in.count);
    EACH(i, value->def->in)
        operands[i] = in_iteration(b, value->def->in.at[i], body, counter);
    struct op *copy = build_clone(b, value->def);
    copy->in.at = operands;
    return copy->out.at[0];
}

static struct extent nothing(struct builder *b)
{
    return (struct extent){build_size(b, INT64_MAX), build_size(b, 0), build_size(b, 0)};
}

static void join(struct builder *b, struct extent *all, struct extent more)
{
    if (!all->low || !more.low) {
        *all = more.low ? more : *all;
        return;
    }
    *all = (struct extent){build_intrinsic(b, "llvm.smin", VALUES(all->low, more.low)),
                           build_intrinsic(b, "llvm.smax", VALUES(all->high, more.high)),
                           build_binary(b, LLVMAdd, all->work, more.work)};
}

struct extent extent_at(struct builder *b, struct value *address, struct value *bytes)
{
    struct extent all = {0};
    for (int lane = 0; lane < (int)llvm_lanes(address->type); lane++) {
        struct value *start = build_slice(b, address, lane, llvm_scalar_type(address->type));
        struct value *low = build_cast(b, LLVMPtrToInt, start, b->p->i64);
        join(b, &all, (struct extent){low, build_binary(b, LLVMAdd, low, bytes), bytes});
    }
    return all;
}

/* The loop whose every iteration makes the access, or none does, one step further; or NULL. */
static struct op *steady_loop(const struct reference *reference, const struct region *forward)
{
    const struct region *body = forward;
    while (!ir_is_loop_body(body))
        body = ir_parent(body);
    for (const struct region *arm = forward; arm != body; arm = ir_parent(arm))
        if (ir_inside(arm->owner->in.at[0], body))
            return NULL;
    return !ir_inside(reference->bytes, body) &&
                   motion(*reference->address, body) != MOTION_IRREGULAR
               ? body->owner
               : NULL;
}

static void measure_ends(struct builder *b, const struct reference *reference,
                         const struct op *loop, struct extent *all)
{
    struct value *trips = loop->counted ? loop->in.at[0] : loop->out.at[0];
    struct value *ends[] = {build_size(b, 0), build_binary(b, LLVMSub, trips, build_size(b, 1))};
    for (unsigned i = 0; i < 2; i++) {
        struct extent end = extent_at(
            b, in_iteration(b, *reference->address, loop->arm[0], ends[i]), reference->bytes);
        end.work = i ? build_binary(b, LLVMMul, trips, reference->bytes) : build_size(b, 0);
        join(b, all, end);
    }
}

/* Where the extents of a forward region are joined, and those of the steady accesses in the loop
 * around it. */
struct sums {
    struct builder end;
    struct extent of[MOST_STREAMS];
    struct sums *after_loop;
};

static void measure_region(const struct measurer *m, const struct region *reverse, struct sums *s);

static struct sums sums_at_end(const struct measurer *m, struct region *forward, struct sums *loop)
{
    return (struct sums){.end = {m->p, forward, NULL, NULL}, .after_loop = loop};
}

static void measure_loop(const struct measurer *m, const struct op *reverse, struct sums *outer)
{
    struct region *body = reverse->arm[0]->twin;
    struct op *loop = body->owner;
    struct sums inner = sums_at_end(m, body, outer);
    measure_region(m, reverse->arm[0], &inner);
    for (unsigned i = 0; i < MOST_STREAMS; i++) {
        if (!inner.of[i].low)
            continue;
        struct extent sum = nothing(&inner.end);
        unsigned first = loop->in.count;
        sum.low = build_carry(&inner.end, loop, sum.low, false);
        sum.high = build_carry(&inner.end, loop, sum.high, false);
        sum.work = build_carry(&inner.end, loop, sum.work, false);
        join(&inner.end, &sum, inner.of[i]);
        struct value **next = body->yields.at + first, **last = loop->out.at + first;
        next[0] = sum.low, next[1] = sum.high, next[2] = sum.work;
        join(&outer->end, &outer->of[i], (struct extent){last[0], last[1], last[2]});
    }
}

static void measure_if(const struct measurer *m, const struct op *reverse, struct sums *outer)
{
    struct builder *b = &outer->end;
    struct op *branch = reverse->arm[0]->twin->owner;
    struct sums arms[2];
    for (unsigned side = 0; side < 2; side++) {
        arms[side] = sums_at_end(m, branch->arm[side], outer->after_loop);
        measure_region(m, reverse->arm[side], &arms[side]);
    }
    for (unsigned i = 0; i < MOST_STREAMS; i++) {
        struct extent x = arms[0].of[i], y = arms[1].of[i];
        if (!x.low && !y.low)
            continue;
        x = x.low ? x : nothing(b);
        y = y.low ? y : nothing(b);
        struct extent merged = {.low = build_merge(b, branch, x.low, y.low)};
        merged.high = build_merge(b, branch, x.high, y.high);
        merged.work = build_merge(b, branch, x.work, y.work);
        join(b, &outer->of[i], merged);
    }
}

static void measure_region(const struct measurer *m, const struct region *reverse, struct sums *s)
{
    EACH_OP(op, reverse) {
        if (op->arm[0])
            (op->code == OP_LOOP ? measure_loop : measure_if)(m, op, s);
        for (const struct reference *t = map_get(m->references, op); t; t = t->next) {
            const struct op *loop = steady_loop(t, reverse->twin);
            if (loop)
                measure_ends(&s->after_loop->end, t, loop, &s->after_loop->of[t->stream]);
            else
                join(&s->end, &s->of[t->stream], extent_at(&s->end, *t->address, t->bytes));
        }
    }
}

void extents_measure(struct program *p, const struct op *loop, const struct map *references,
                     struct extent extents[MOST_STREAMS])
{
    struct sums sums = {.end = build_after(p, loop->arm[0]->twin->owner)};
    measure_loop(&(struct measurer){p, references}, loop, &sums);
    for (unsigned i = 0; i < MOST_STREAMS; i++)
        extents[i] = sums.of[i];
}
