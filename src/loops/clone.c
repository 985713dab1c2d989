/* Copying and moving whole constructs. */
#include "loops/nest.h"

struct value *copied(const struct copier *c, struct value *value)
{
    struct value *copy = map_get(&c->copies, value);
    return copy ? copy : value;
}

static void copy_region(struct copier *c, const struct region *from, struct region *to)
{
    struct builder b = {c->p, to, NULL, NULL};
    struct region *twin = from->twin ? map_get(&c->copies, from->twin) : NULL;
    to->twin = twin ? twin : from->twin;
    to->releases = from->releases;
    to->fused = from->fused;
    map_put(c->p->arena, &c->copies, from, to);
    EACH(i, from->params)
        map_put(c->p->arena, &c->copies, from->params.at[i],
                ir_param(c->p, to, from->params.at[i]->type, from->params.at[i]->linear));
    EACH_OP(op, from)
        copy_op(c, &b, op);
    to->twin_counter = from->twin_counter ? map_get(&c->copies, from->twin_counter) : NULL;
    EACH(i, from->yields)
        PUSH(c->p->arena, to->yields, copied(c, from->yields.at[i]));
}

struct op *copy_op(struct copier *c, struct builder *b, const struct op *op)
{
    struct op *copy = build_clone(b, op);
    EACH(i, op->in)
        copy->in.at[i] = copied(c, op->in.at[i]);
    for (unsigned i = 0; i < 2 && op->arm[i]; i++)
        copy_region(c, op->arm[i], ir_arm(c->p, copy));
    EACH(i, op->out)
        map_put(c->p->arena, &c->copies, op->out.at[i], copy->out.at[i]);
    return copy;
}

value_list renew_results(struct program *p, struct op *op)
{
    value_list old = op->out;
    op->out = (value_list){0};
    EACH(i, old)
        ir_result(p, op, old.at[i]->type, old.at[i]->linear);
    return old;
}

value_list move_into(struct program *p, struct op *op, struct region *arm)
{
    value_list old = renew_results(p, op);
    ir_remove(op);
    ir_insert(op, arm, NULL);
    return old;
}

void merge_as(struct program *p, struct op *branch, struct value *result, struct value *x,
              struct value *y)
{
    result->def = branch;
    result->position = branch->out.count;
    PUSH(p->arena, branch->out, result);
    PUSH(p->arena, branch->arm[0]->yields, x);
    PUSH(p->arena, branch->arm[1]->yields, y);
}

/* The old counter keeps its users, and becomes the sum. */
void shift_counter(struct program *p, struct op *loop, struct value *first)
{
    struct region *body = loop->arm[0];
    struct builder b = build_at_start(p, body);
    struct value *old = body->params.at[0], *counter = ir_param(p, body, p->i64, false);
    body->params.at[0] = POP(body->params);
    counter->position = 0;
    old->def = build_op(&b, LLVMAdd, VALUES(counter, first));
    PUSH(p->arena, old->def->out, old);
}

void guard_loop(struct program *p, struct op *loop, struct value *trips)
{
    struct builder b = build_before(p, loop);
    struct op *branch =
        build_if(&b, build_compare(&b, LLVMIntNE, loop->in.at[0], build_size(&b, 0)));
    value_list results = move_into(p, loop, branch->arm[0]);
    EACH(i, results)
        merge_as(p, branch, results.at[i], i ? loop->out.at[i] : trips, i ? loop->in.at[i] : trips);
}

struct value *export_or_zero(struct builder *b, struct value *value, struct region *from,
                             const struct region *to)
{
    struct value *zero = build_zero(b, value->type);
    for (struct region *arm = from; !ir_within(to, arm); arm = ir_parent(arm)) {
        bool first = arm == arm->owner->arm[0];
        value = build_merge(b, arm->owner, first ? value : zero, first ? zero : value);
    }
    return value;
}
