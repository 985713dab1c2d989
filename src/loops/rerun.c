/* A nest of independent iterations cannot be fused if its adjoints come only later. It can still do
 * without a tape: the forward sweep runs it bare, and the reverse sweep runs each iteration again,
 * without its outputs, and undoes it at once. That pays if the iterations then run in lanes. */
#include "lanes/lanes.h"

#define LEAST_GAIN 2.5

struct rerun {
    struct nest *n;
    struct lanes forward;
    struct op *twin;
    touch_list reads, outputs;
};

static bool sort_touches(struct rerun *r)
{
    touch_list all = {0};
    nest_touches(r->n, r->forward.loop, &all);
    EACH(i, all) {
        const struct touch *touch = &all.at[i];
        struct object *object = touch->access.object;
        if (touch->access.plane == PLANE_TAPE && touch->op->code == LLVMStore)
            continue;
        if (touch->effects & EFFECT_UNKNOWN || !object)
            return false;
        if (map_get(&r->forward.privates, object)) {
            if (!ir_within(object->allocation->region, r->forward.body) && !nest_owns(object))
                return false;
        } else if (touch->effects == EFFECT_READ && !object->transient) {
            PUSH(&r->n->arena, r->reads, *touch);
        } else if (touch->op->code == LLVMStore && touch->access.plane == PLANE_PRIMAL) {
            PUSH(&r->n->arena, r->outputs, *touch);
        } else {
            return false;
        }
    }
    return true;
}

static bool any_in(const struct map *set, const value_list *values)
{
    EACH(i, *values)
        if (map_get(set, values->at[i]))
            return true;
    return false;
}

/* Both loops carry only sums, and the twin has no use for those of the primal. */
static bool shares_only_sums(struct rerun *r)
{
    struct map states = {0};
    for (unsigned i = 1; i < r->twin->in.count; i++)
        if (!is_sum(r->n, r->twin, i, &(struct map){0}))
            return false;
    for (unsigned i = 1; i < r->forward.loop->in.count; i++) {
        states = (struct map){0};
        if (!is_sum(r->n, r->forward.loop, i, &states))
            return false;
        WALK(op, r->twin->arm[0])
            if (any_in(&states, &op->in))
                return false;
    }
    return true;
}

static bool can_repeat(struct rerun *r)
{
    WALK(op, r->forward.body)
        if (op->exit || op->callee || op->code == OP_KEEP)
            return false;
    if (!shares_only_sums(r))
        return false;
    lanes_find_privates(&r->forward);
    if (!sort_touches(r))
        return false;
    r->n->budget -= (int64_t)r->outputs.count * r->reads.count;
    for (unsigned i = 0; i < r->outputs.count && r->n->budget >= 0; i++)
        EACH(j, r->reads)
            if (touch_may_clobber(&r->outputs.at[i], &r->reads.at[j]))
                return false;
    return stays_readable(r->n, r->forward.loop, r->reads, &r->forward.privates);
}

static void drop_outputs(const struct rerun *r, struct region *region)
{
    EACH_OP(op, region) {
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            drop_outputs(r, op->arm[i]);
        if (op->code == LLVMStore && !lanes_private(&r->forward, op))
            ir_remove(op);
    }
}

/* It counts downwards like the twin, which matters if two iterations share an output. */
static struct op *build_rerun(struct rerun *r)
{
    struct program *p = r->n->p;
    const struct op *forward = r->forward.loop;
    const struct region *reverse = r->twin->arm[0];
    struct builder b = build_before(p, r->twin);
    struct copier c = {.p = p};
    struct value *last = build_binary(&b, LLVMSub, forward->in.at[0], build_size(&b, 1));
    b.source = forward->source;
    struct op *loop = build_loop(&b, forward->in.at[0]);
    struct region *body = loop->arm[0];
    b = build_at_end(&b, body);
    body->twin_counter = build_value(&b, LLVMSub, p->i64, VALUES(last, body->params.at[0]));
    EACH(i, forward->in)
        map_put(p->arena, &c.copies, forward->arm[0]->params.at[i],
                i ? forward->in.at[i] : body->twin_counter);
    EACH_OP(op, forward->arm[0])
        copy_op(&c, &b, op);
    drop_outputs(r, body);
    for (unsigned i = 1; i < r->twin->in.count; i++)
        map_put(p->arena, &c.copies, reverse->params.at[i],
                build_carry(&b, loop, r->twin->in.at[i], true));
    EACH_OP(op, reverse)
        copy_op(&c, &b, op);
    for (unsigned i = 1; i < r->twin->in.count; i++)
        body->yields.at[i] = copied(&c, reverse->yields.at[i]);
    body->releases = body->fused = true;
    return loop;
}

/* Scratch from outside must last, and the bare loop will not take back its stores to it. */
static void keep_scratch(struct rerun *r)
{
    WALK(op, r->forward.body) {
        struct object *object = op->access.object;
        if (!lanes_private(&r->forward, op) ||
            ir_within(object->allocation->region, r->forward.body))
            continue;
        object->kept = true;
        if (object->logged)
            drop_undo_log(r->n, object);
    }
}

static bool rerun(struct nest *n, struct op *loop)
{
    struct rerun r = {n, lanes_of_loop(n, loop), loop->arm[0]->undone_by->owner, {0}, {0}};
    if (!can_repeat(&r))
        return false;
    struct lanes again = lanes_of_loop(n, build_rerun(&r));
    again.privates = r.forward.privates;
    if (lanes_assess(&again, false) || again.gain < LEAST_GAIN) {
        ir_remove(again.loop);
        return false;
    }
    keep_readable(r.reads);
    keep_scratch(&r);
    EACH(i, r.twin->out)
        ir_replace(r.twin->out.at[i], again.loop->out.at[i]);
    ir_remove(r.twin);
    r.forward.body->undone_by = NULL;
    r.forward.body->releases = true;
    nest_remark(
        n, r.forward.body,
        arena_printf(n->p->arena, "run again in the reverse sweep, in %u lanes", again.width));
    lanes_widen(&again);
    if (!lanes_assess(&r.forward, false))
        lanes_widen(&r.forward);
    return true;
}

void rerun_loops(struct nest *n)
{
    enum { MOST_LOOPS = 8 };
    op_list loops = {0};
    WALK(op, n->function->body)
        if (op->code == OP_LOOP && !op->region->loop_depth && op->counted &&
            op->arm[0]->undone_by && has_inner_loop(op->arm[0]) && lanes_is_short(op->arm[0]))
            PUSH(&n->arena, loops, op);
    for (unsigned i = 0, done = 0; i < loops.count && done < MOST_LOOPS && n->budget >= 0; i++)
        if (nest_afford(n, loops.at[i]->arm[0]) && rerun(n, loops.at[i])) {
            nest_survey(n, n->function);
            done++;
        }
}
