/* Dead code removal by marking from the effects, so that unused cycles round a loop go too. */
#include "ir/simplify.h"

struct marks {
    struct arena arena;
    unsigned live; /* the mark of live values and operations */
    value_list work;
};

static bool is_new(unsigned *mark, unsigned live)
{
    bool was_dead = *mark != live;
    *mark = live;
    return was_dead;
}

static void mark_value(struct marks *m, struct value *value)
{
    if (!value->constant && is_new(&value->mark, m->live))
        PUSH(&m->arena, m->work, value);
}

static void mark_op(struct marks *m, struct op *op)
{
    for (; op && is_new(&op->mark, m->live); op = op->region->owner) {
        if (op->code == OP_LOOP)
            mark_value(m, op->arm[0]->yields.at[0]);
        for (unsigned i = 0; i < (op->arm[0] ? 1 : op->in.count); i++)
            mark_value(m, op->in.at[i]);
    }
}

static void mark_sources(struct marks *m, struct value *value)
{
    struct op *op = value->def ? value->def : value->region->owner;
    unsigned i = value->position;
    mark_op(m, op);
    if (!op || !op->arm[0])
        return;
    if (op->code == OP_IF) {
        mark_value(m, op->arm[0]->yields.at[i]);
        mark_value(m, op->arm[1]->yields.at[i]);
    } else if (i > 0) {
        mark_value(m, op->arm[0]->yields.at[i]);
        if (!value->def)
            mark_value(m, op->in.at[i]);
    }
}

void ir_filter_values(value_list *list, const value_list *judged, unsigned from,
                      bool (*keep)(const struct value *, void *), void *context)
{
    unsigned kept = from;
    for (unsigned i = from; i < list->count; i++)
        if (keep(judged->at[i], context))
            list->at[kept++] = list->at[i];
    list->count = kept;
}

void ir_filter_results(struct op *op, bool (*keep)(const struct value *, void *), void *context)
{
    bool loop = op->code == OP_LOOP;
    struct region *body = op->arm[0];
    ir_filter_values(&body->yields, &op->out, loop, keep, context);
    if (loop) {
        ir_filter_values(&op->in, &op->out, 1, keep, context);
        ir_filter_values(&body->params, &op->out, 1, keep, context);
    } else {
        ir_filter_values(&op->arm[1]->yields, &op->out, 0, keep, context);
    }
    ir_filter_values(&op->out, &op->out, loop, keep, context);
    EACH(i, op->out)
        op->out.at[i]->position = i;
    EACH(i, body->params)
        body->params.at[i]->position = i;
}

static bool is_live(const struct value *result, void *context)
{
    struct marks *m = context;
    return result->mark == m->live;
}

/* A carried value is needed if its last state is, or its current one. */
static void join_carried(struct program *p, struct marks *m, struct op *loop)
{
    for (unsigned i = 1; i < loop->in.count; i++)
        if (loop->arm[0]->params.at[i]->mark == m->live)
            loop->out.at[i]->mark = m->live;
        else
            loop->in.at[i] = ir_constant(p, LLVMGetPoison(loop->in.at[i]->type));
}

static void sweep(struct program *p, struct marks *m, struct region *region)
{
    EACH_OP(op, region) {
        if (op->mark != m->live) {
            ir_remove(op);
            continue;
        }
        if (op->code == OP_LOOP)
            join_carried(p, m, op);
        if (op->arm[0])
            ir_filter_results(op, is_live, m);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            sweep(p, m, op->arm[i]);
    }
}

void ir_remove_dead(struct program *p, struct function *function)
{
    struct marks m = {.live = ++p->mark_count};
    WALK(op, function->body)
        if (ir_has_effect(op) || op->pinned)
            mark_op(&m, op);
    EACH(i, function->body->yields)
        mark_value(&m, function->body->yields.at[i]);
    while (m.work.count)
        mark_sources(&m, POP(m.work));
    sweep(p, &m, function->body);
    arena_release(&m.arena);
}
