/* The order of the transformations. Each phase may look at, or add, a number of operations that is
 * linear in the program; what lies beyond is left as it is. */
#include "loops/loops.h"

#include "ir/simplify.h"
#include "loops/nest.h"
#include "reverse/plan.h"

enum { LEAST_BUDGET = 200000, BUDGET_PER_OPERATION = 20 };

static struct nest start(struct activities *a, const struct settings *settings)
{
    return (struct nest){.a = a,
                         .p = a->p,
                         .settings = settings,
                         .first_count = a->p->op_count,
                         .budget = LEAST_BUDGET + (int64_t)BUDGET_PER_OPERATION * a->p->op_count};
}

/* Results that the request does not want make the work behind them dead. */
static void drop_unwanted_results(struct activities *a)
{
    struct function *entry = a->p->functions.at[0];
    for (unsigned i = 0; !a->request->wants_primal && i < entry->primal_yields; i++)
        if (llvm_is_float(entry->body->yields.at[i]->type))
            entry->body->yields.at[i] =
                ir_constant(a->p, LLVMGetPoison(entry->body->yields.at[i]->type));
    ir_simplify(a->p, entry);
}

/* Proofs about an object's shadow are made on its primal's loads, which must therefore outlive the
 * results that they were for. */
static void pin_loads(struct program *p, bool pinned)
{
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (op->code == LLVMLoad && op->access.plane == PLANE_PRIMAL && !op->logs)
                op->pinned =
                    pinned && op->access.object->allocation && op->access.object->needs_shadow;
}

void loops_after_linearizing(struct activities *a)
{
    struct nest n = start(a, NULL);
    EACH(i, a->p->functions) {
        struct function *function = a->p->functions.at[i];
        if (!function->active)
            continue;
        n.function = function;
        simplify_carried(&n);
        expand_copies(&n);
        ir_simplify(n.p, function);
        nest_survey(&n, function);
        sink_tangents(&n);
    }
    if (a->request->mode == MODE_GRADIENT) {
        nest_survey(&n, a->p->functions.at[0]);
        add_undo_logs(&n);
    }
    pin_loads(a->p, a->request->mode != MODE_SPLIT);
    arena_release(&n.arena);
}

static void vectorize_all(struct nest *n, bool outer)
{
    EACH(i, n->p->functions) {
        struct function *function = n->p->functions.at[i];
        if (!function->active)
            continue;
        nest_survey(n, function);
        vectorize_loops(n, function->body, outer);
        ir_simplify(n->p, function);
    }
}

static void in_each_primal(struct nest *n, void (*transform)(struct nest *))
{
    EACH(i, n->p->functions) {
        struct function *function = n->p->functions.at[i];
        if (!function->active || function->forward)
            continue;
        nest_survey(n, function);
        transform(n);
    }
}

void loops_before_planning(struct activities *a, const struct settings *settings)
{
    struct nest n = start(a, settings);
    struct function *entry = a->p->functions.at[0];
    if (a->request->mode != MODE_SPLIT)
        drop_unwanted_results(a);
    if (a->request->mode == MODE_GRADIENT) {
        nest_survey(&n, entry);
        sink_last_stores(&n);
        fuse_loops(&n);
        plan_link_twins(n.p);
        nest_survey(&n, entry);
        vectorize_loops(&n, entry->body, true);
        ir_simplify(n.p, entry);
        plan_link_twins(n.p);
        nest_survey(&n, entry);
        rerun_loops(&n);
        ir_simplify(n.p, entry);
    } else if (a->request->mode == MODE_TANGENT) {
        vectorize_all(&n, true);
    }
    if (!a->request->nested)
        in_each_primal(&n, tabulate_invariants);
    if (a->request->mode == MODE_GRADIENT) {
        plan_link_twins(n.p);
        nest_survey(&n, entry);
        checkpoint_loops(&n);
    }
    pin_loads(a->p, false);
    if (a->request->mode != MODE_SPLIT)
        ir_simplify(n.p, entry);
    arena_release(&n.arena);
}

void loops_offer_ranges(struct activities *a)
{
    struct nest n = start(a, NULL);
    in_each_primal(&n, offer_ranges);
    arena_release(&n.arena);
}

static bool uses_tape(const struct region *region)
{
    WALK(op, region)
        if (op->code == OP_RESERVE || op->callee || ir_calls(op, "adcc_tape_defer"))
            return true;
    return false;
}

static void release_tape(struct program *p, struct region *region)
{
    struct builder start = build_at_start(p, region), end = build_at_end(&start, region);
    struct value *tape = build_tape(&start),
                 *mark = build_runtime(&start, "adcc_tape_mark", VALUES(tape));
    struct value *deferred = build_runtime(&start, "adcc_tape_mark_deferred", VALUES(tape));
    build_runtime(&end, "adcc_tape_release", VALUES(tape, mark, deferred));
}

void loops_after_planning(struct activities *a, const struct settings *settings)
{
    struct nest n = start(a, settings);
    EACH(i, a->p->functions) {
        struct function *function = a->p->functions.at[i];
        if (!function->active)
            continue;
        nest_survey(&n, function);
        cancel_round_trips(&n, function->body);
        jam_loops(&n, function->body);
        ir_simplify(n.p, function);
    }
    vectorize_all(&n, false);
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body)
            if (op->arm[0] && op->arm[0]->releases && uses_tape(op->arm[0]))
                release_tape(a->p, op->arm[0]);
    arena_release(&n.arena);
}

bool loops_are_in_lanes(const struct program *p)
{
    WALK(op, p->functions.at[0]->body)
        if (op->remainder && op->arm[0]->fused)
            return true;
    return false;
}
