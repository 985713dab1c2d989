/* One forward walk: value numbering in a table whose entries lapse with their region. */
#include "ir/simplify.h"

#include "ir/build.h"

struct numbering {
    struct program *p;
    struct arena arena;
    struct map ops;  /* hash of an operation -> the last one seen with it */
    struct map open; /* regions around the walk */
    bool forwarded;  /* uses that the walk has passed may be out of date */
};

static void update(value_list *values)
{
    EACH(i, *values)
        values->at[i] = ir_current(values->at[i]);
}

static const void *hash(const struct op *op)
{
    uintptr_t h = op->code * 31U + op->predicate + (uintptr_t)op->target;
    EACH(i, op->in)
        h = h * 1000003U + op->in.at[i]->id;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a key, never an address */
    return (const void *)((h ^ (uintptr_t)op->out.at[0]->type) << 1 | 1);
}

/* Whether the opcode, the predicate and the target say all about what it computes. */
static bool is_plain(const struct op *op)
{
    switch (op->code) {
    case LLVMGetElementPtr:
        return !op->verbatim;
    case LLVMShuffleVector:
    case OP_SHUFFLE:
        return false;
    case LLVMCall:
        return op->target != NULL;
    default:
        return true;
    }
}

static bool same(const struct op *x, const struct op *y)
{
    if (x->code != y->code || x->predicate != y->predicate || x->target != y->target ||
        x->in.count != y->in.count || x->out.at[0]->type != y->out.at[0]->type ||
        x->linear != y->linear || x->guarded != y->guarded || x->exact != y->exact)
        return false;
    EACH(i, x->in)
        if (x->in.at[i] != y->in.at[i])
            return false;
    if (x->verbatim && y->verbatim)
        return x->source == y->source;
    /* An instruction's flags may promise more than holds for an operation of our own. */
    return is_plain(x) && is_plain(y) && (!x->verbatim || x->code == LLVMCall);
}

/* A loop's body always runs, so hoisting speculates nothing, unless it passes a side exit. */
static void hoist(struct op *op)
{
    if (ir_may_trap(op) || (op->code == LLVMCall && op->verbatim))
        return;
    unsigned depth = 0;
    EACH(i, op->in)
        if (op->in.at[i]->region)
            depth = MAX(depth, op->in.at[i]->region->depth);
    struct op *before = op;
    while (ir_is_loop_body(before->region) && before->region->depth > depth)
        before = before->region->owner;
    if (before != op) {
        ir_remove(op);
        ir_insert(op, before->region, before);
    }
}

static void number(struct numbering *n, struct op *op)
{
    hoist(op);
    struct op *earlier = map_get(&n->ops, hash(op));
    if (op->out.at[0]->replacement)
        return;
    if (earlier && map_get(&n->open, earlier->region) && same(earlier, op))
        ir_replace(op->out.at[0], earlier->out.at[0]);
    else
        map_put(&n->arena, &n->ops, hash(op), op);
}

static void forward_unchanged(struct numbering *n, struct op *loop)
{
    struct region *body = loop->arm[0];
    for (unsigned i = 1; i < loop->in.count; i++) {
        struct value *next = ir_current(body->yields.at[i]);
        if (!body->params.at[i]->replacement &&
            (next == body->params.at[i] || next == loop->in.at[i])) {
            n->forwarded = true;
            ir_replace(body->params.at[i], loop->in.at[i]);
            ir_replace(loop->out.at[i], loop->in.at[i]);
        }
    }
    if (loop->counted)
        ir_replace(loop->out.at[0], loop->in.at[0]);
}

static void forward_agreed(struct op *branch)
{
    EACH(i, branch->out)
        if (branch->arm[0]->yields.at[i] == branch->arm[1]->yields.at[i])
            ir_replace(branch->out.at[i], branch->arm[0]->yields.at[i]);
}

static void visit(struct numbering *n, struct region *region)
{
    map_put(&n->arena, &n->open, region, region);
    EACH_OP(op, region) {
        update(&op->in);
        if (op->code == OP_LOOP)
            forward_unchanged(n, op);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            visit(n, op->arm[i]);
        if (op->code == OP_IF)
            forward_agreed(op);
        if (op->code == OP_LOOP)
            forward_unchanged(n, op);
        if (ir_is_pure(op) && op->out.count == 1)
            number(n, op);
    }
    update(&region->yields);
    if (region->twin_counter)
        region->twin_counter = ir_current(region->twin_counter);
    map_put(&n->arena, &n->open, region, NULL);
}

void ir_simplify(struct program *p, struct function *function)
{
    struct numbering n = {.p = p};
    do {
        n.ops = (struct map){0};
        n.forwarded = false;
        visit(&n, function->body);
    } while (n.forwarded);
    arena_release(&n.arena);
    ir_remove_dead(p, function);
}
