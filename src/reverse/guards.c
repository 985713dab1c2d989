/* A value is sure to matter if, whenever it is computed and is not finite, neither is the result.
 * That passes backwards through sums, products and numerators, out of ifs and round loops.
 * Through other smooth operations it is sure only to be used: they may turn an infinity back into a
 * number, so there the partials that may be infinite keep their guards. */
#include "reverse/transpose.h"

enum { LOOK_DEPTH = 12 };

struct marks {
    struct arena arena;
    struct map sure;
    bool smooth; /* whether all smooth operations pass it on */
};

static bool propagates(const struct op *op, unsigned operand)
{
    return op->code == LLVMFAdd || op->code == LLVMFSub || op->code == LLVMFMul ||
           op->code == LLVMFNeg || op->code == LLVMFPExt || (op->code == LLVMFDiv && !operand) ||
           ir_calls(op, "llvm.fmuladd.") || ir_calls(op, "llvm.fma.");
}

static bool is_smooth(const struct op *op)
{
    return op->code == LLVMFDiv || ir_calls(op, "llvm.sqrt.") ||
           (ir_calls_library(op) && op->in.count == 1);
}

/* Whether the value is finite wherever the program's data is, overflow aside. */
static bool is_tame(const struct value *value, unsigned depth)
{
    const struct op *op = value->def;
    if (!op || op->code == LLVMLoad)
        return true;
    if (ir_calls(op, "llvm.sin.") || ir_calls(op, "llvm.cos.") || op->code == LLVMSIToFP)
        return true;
    if (op->code == LLVMFDiv || !propagates(op, 0) || !depth)
        return false;
    EACH(i, op->in)
        if (!is_tame(op->in.at[i], depth - 1))
            return false;
    return true;
}

static bool feeds(const struct value *from, const struct value *to, unsigned depth,
                  unsigned *budget)
{
    const struct op *op = to->def;
    if (from == to || !op || !depth || !*budget || op->region->depth < from->region->depth)
        return from == to;
    --*budget;
    if (op->code == OP_IF)
        return feeds(from, op->arm[0]->yields.at[to->position], depth - 1, budget) &&
               feeds(from, op->arm[1]->yields.at[to->position], depth - 1, budget);
    if (op->code == OP_LOOP)
        return feeds(op->arm[0]->params.at[to->position], op->arm[0]->yields.at[to->position],
                     depth - 1, budget) &&
               feeds(from, op->in.at[to->position], depth - 1, budget);
    for (unsigned i = op->in.count; i-- > 0;)
        if (propagates(op, i) && feeds(from, op->in.at[i], depth - 1, budget))
            return true;
    return false;
}

/* A use under an `if` tells nothing of a value computed outside it. */
static void mark(struct marks *m, struct value *value, const struct region *use)
{
    while (use != value->region && ir_is_loop_body(use))
        use = ir_parent(use);
    if (use == value->region)
        map_add(&m->arena, &m->sure, value);
}

static void mark_structure(struct marks *m, struct op *op)
{
    for (unsigned i = op->code == OP_LOOP; i < op->out.count; i++) {
        unsigned budget = 256;
        if (!map_get(&m->sure, op->out.at[i]))
            continue;
        if (op->code == OP_IF) {
            mark(m, op->arm[0]->yields.at[i], op->arm[0]);
            mark(m, op->arm[1]->yields.at[i], op->arm[1]);
        } else if (feeds(op->arm[0]->params.at[i], op->arm[0]->yields.at[i], LOOK_DEPTH, &budget)) {
            mark(m, op->arm[0]->yields.at[i], op->arm[0]);
            mark(m, op->in.at[i], op->region);
        }
    }
}

static void visit(struct marks *m, struct region *region)
{
    EACH_OP_BACKWARDS(op, region) {
        if (op->arm[0])
            mark_structure(m, op);
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            visit(m, op->arm[i]);
        if (op->linear || !op->verbatim || op->out.count != 1 || !map_get(&m->sure, op->out.at[0]))
            continue;
        bool passes = m->smooth && is_smooth(op);
        if (propagates(op, 0) || passes)
            map_add(&m->arena, &m->sure, op->source);
        EACH(i, op->in)
            if (propagates(op, i) || passes)
                mark(m, op->in.at[i], region);
    }
}

static void drop_guards(struct function *entry, bool smooth)
{
    enum { TAME_DEPTH = 5 };
    struct marks m = {.smooth = smooth};
    if (entry->primal_yields == 1 && entry->linear_yields)
        mark(&m, entry->body->yields.at[0], entry->body);
    visit(&m, entry->body);
    WALK(op, entry->body)
        if (op->code == OP_SCALE && map_get(&m.sure, op->source) &&
            (!smooth || is_tame(op->in.at[1], TAME_DEPTH)))
            op->guarded = false;
    arena_release(&m.arena);
}

void drop_needless_guards(struct program *p)
{
    drop_guards(p->functions.at[0], false);
    drop_guards(p->functions.at[0], true);
}
