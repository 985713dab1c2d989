/* Unroll and jam: the lanes are copies of the body that share its inner loops. What they all load
 * is loaded once, what they add to one place is added up first, and their recurrences overlap. */
#include "lanes/lanes.h"

enum { COPIES = 4 };

struct jammer {
    struct lanes *l;
    struct copier lanes[COPIES];
    struct map sums; /* an accumulation to one address -> what the lanes so far add */
};

static void jam_region(struct jammer *j, const struct region *from, struct region *to);

static void define(struct jammer *j, unsigned lane, struct value *value, struct value *copy)
{
    for (unsigned i = lane; i < (lanes_vary(j->l, value) ? lane + 1 : COPIES); i++)
        map_put(j->l->n->p->arena, &j->lanes[i].copies, value, copy);
}

static unsigned copies_of(const struct jammer *j, const struct value *value)
{
    return lanes_vary(j->l, value) ? COPIES : 1;
}

/* Only accumulations touch its bytes, so it may wait for the other lanes. */
static bool is_shared_sum(const struct jammer *j, const struct op *op)
{
    const struct cluster *cluster = map_get(&j->l->cluster_of, op);
    return op->code == OP_ACCUMULATE && !lanes_vary(j->l, op->in.at[1]) &&
           (!cluster || cluster->touch.effects == EFFECT_ADD);
}

static void copy_for_lane(struct jammer *j, struct builder *b, const struct op *op, unsigned lane)
{
    struct copier *copier = &j->lanes[lane];
    if (is_shared_sum(j, op)) {
        struct value *term = copied(copier, op->in.at[0]);
        term = lane ? build_binary(b, LLVMFAdd, map_get(&j->sums, op), term) : term;
        map_put(b->p->arena, &j->sums, op, term);
        if (lane == COPIES - 1)
            copy_op(copier, b, op)->in.at[0] = term;
    } else if (op->arm[0]) {
        copy_op(copier, b, op);
    } else if (!op->out.count || lanes_vary(j->l, op->out.at[0])) {
        if (!op->out.count || op->out.at[0] != j->l->index)
            copy_op(copier, b, op);
    } else if (!lane) {
        define(j, 0, op->out.at[0], copy_op(copier, b, op)->out.at[0]);
    }
}

static void jam_if(struct jammer *j, struct builder *b, const struct op *op)
{
    struct op *branch = build_if(b, copied(&j->lanes[0], op->in.at[0]));
    for (unsigned i = 0; i < 2; i++)
        jam_region(j, op->arm[i], branch->arm[i]);
    EACH(i, op->out)
        for (unsigned lane = 0; lane < copies_of(j, op->out.at[i]); lane++)
            define(j, lane, op->out.at[i],
                   build_merge(b, branch, copied(&j->lanes[lane], op->arm[0]->yields.at[i]),
                               copied(&j->lanes[lane], op->arm[1]->yields.at[i])));
}

static void jam_inner_loop(struct jammer *j, struct builder *b, const struct op *op)
{
    const struct region *from = op->arm[0];
    struct op *loop = build_loop(b, copied(&j->lanes[0], op->in.at[0]));
    struct region *to = loop->arm[0];
    EACH(i, op->in)
        for (unsigned lane = 0; lane < copies_of(j, op->out.at[i]); lane++) {
            if (i)
                build_carry(b, loop, copied(&j->lanes[lane], op->in.at[i]),
                            from->params.at[i]->linear);
            define(j, lane, from->params.at[i], LAST(to->params));
            define(j, lane, op->out.at[i], LAST(loop->out));
        }
    jam_region(j, from, to);
    for (unsigned i = 1, next = 1; i < op->in.count; i++)
        for (unsigned lane = 0; lane < copies_of(j, op->out.at[i]); lane++)
            to->yields.at[next++] = copied(&j->lanes[lane], from->yields.at[i]);
    to->jammed = true;
    to->twin = from->twin;
    to->twin_counter = from->twin_counter ? map_get(&j->lanes[0].copies, from->twin_counter) : NULL;
}

static bool is_shared(const struct lanes *l, const struct op *op)
{
    return op->arm[0] && lanes_agree(l, op) && !op->arm[0]->releases &&
           (op->code == OP_IF || op->counted);
}

/* Between two shared constructs, each lane does all its operations before the next lane starts. */
static void jam_region(struct jammer *j, const struct region *from, struct region *to)
{
    struct builder b = {j->l->n->p, to, NULL, NULL};
    for (const struct op *start = from->first, *end; start; start = end ? end->next : NULL) {
        for (unsigned lane = 0; lane < COPIES; lane++)
            for (end = start; end && !is_shared(j->l, end); end = end->next) {
                b.source = end->source;
                copy_for_lane(j, &b, end, lane);
            }
        b.source = end ? end->source : NULL;
        if (end)
            (end->code == OP_IF ? jam_if : jam_inner_loop)(j, &b, end);
    }
}

static struct value *nothing(struct builder *b, LLVMTypeRef type)
{
    return llvm_is_float(type) ? build_real(b, type, -0.0) : build_zero(b, type);
}

/* A sum starts from nothing in each lane, and the lanes' terms are added to it in their order. */
static struct op *build_jammed(struct lanes *l, struct builder *b, struct stretch stretch)
{
    struct jammer j = {.l = l};
    struct op *loop = build_loop(b, stretch.blocks);
    struct builder inside = build_at_end(b, loop->arm[0]);
    struct value *first =
        build_binary(&inside, LLVMMul, loop->arm[0]->params.at[0], build_size(b, COPIES));
    for (unsigned lane = 0; lane < COPIES; lane++) {
        j.lanes[lane].p = b->p;
        define(&j, lane, l->index, build_binary(&inside, LLVMAdd, first, build_size(b, lane)));
        for (unsigned i = 1; i < l->loop->in.count; i++)
            if (l->carriages[i] != CARRY_LAST)
                define(&j, lane, l->body->params.at[i], nothing(b, l->loop->in.at[i]->type));
    }
    jam_region(&j, l->body, loop->arm[0]);
    loop->arm[0]->releases = l->body->releases;
    for (unsigned i = 1; i < l->loop->in.count; i++) {
        struct value *next = build_carry(b, loop, l->loop->in.at[i], l->body->params.at[i]->linear);
        for (unsigned lane = 0; lane < COPIES; lane++) {
            struct value *own = copied(&j.lanes[lane], l->body->yields.at[i]);
            next = l->carriages[i] == CARRY_LAST ? own
                   : llvm_is_float(own->type)
                       ? build_binary(&inside, LLVMFAdd, next, own)
                       : build_intrinsic(&inside, "llvm.umax", VALUES(next, own));
        }
        LAST(loop->arm[0]->yields) = next;
        l->loop->in.at[i] = LAST(loop->out);
    }
    return loop;
}

static bool can_jam(const struct lanes *l, const struct op *op)
{
    if (op->arm[0])
        return !op->arm[0]->releases;
    /* A slot on the stack serves one iteration at a time. */
    if (op->access.plane == PLANE_TAPE && ir_address(op))
        return !ir_defined_by(ir_base(ir_address(op)), LLVMAlloca);
    if (op->code == OP_RESERVE)
        return !op->access.object;
    return ir_address(op) || (ir_is_pure(op) && op->out.count == 1) ||
           (op->code == OP_ABANDON && !op->exit) ||
           (op->access.plane && !op->out.count && map_get(&l->cluster_of, op));
}

/* What the lanes would share, or overlap, in an innermost loop; nothing if a library call would
 * hide it. */
static bool gains(const struct lanes *l, const struct op *loop)
{
    unsigned shared = 0, accesses = 0;
    WALK(op, loop->arm[0]) {
        if (op->code == OP_LOOP || ir_calls_library(op))
            return false;
        accesses += ir_address(op) != NULL;
        shared += ir_address(op) && !lanes_vary(l, ir_address(op)) &&
                  ir_inside(ir_address(op), loop->arm[0]);
    }
    for (unsigned i = 1; i < loop->out.count; i++)
        shared += lanes_vary(l, loop->out.at[i]) && llvm_is_float(loop->out.at[i]->type);
    return shared && 4 * shared >= accesses;
}

static bool is_reached_together(const struct lanes *l, const struct op *op)
{
    while (op != l->loop && is_shared(l, op))
        op = op->region->owner;
    return op == l->loop;
}

void lanes_jam(struct lanes *l)
{
    enum { MOST_OPERATIONS = 120, LEAST_TRIPS = 2 * COPIES };
    unsigned size = 0;
    bool gain = false;
    int64_t count;
    WALK(op, l->body) {
        if (!can_jam(l, op))
            return;
        gain |= op->code == OP_LOOP && is_reached_together(l, op) && gains(l, op);
        size += op->code != LLVMGetElementPtr &&
                !(op->out.count && llvm_is_integer(op->out.at[0]->type));
    }
    if (gain && size <= MOST_OPERATIONS &&
        (!ir_integer(l->loop->in.at[0], &count) || count >= LEAST_TRIPS) &&
        lanes_add_tier(l, (struct tier){COPIES, COPIES, COPIES}))
        lanes_split(l, build_jammed);
}
