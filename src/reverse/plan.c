/* The min-cut of Moses and Churavy (2020), with costs. Each value v is two nodes:
 *
 *   source -> v.in    what recomputing v costs; infinite if that is not allowed
 *   v.in   -> v.out   what caching it costs
 *   u.out  -> v.in    infinite, for each operand u
 *   v.out  -> sink    infinite, if the reverse sweep uses v
 *
 * The sink's side is what the reverse sweep has. Costs are weighed by how often the value is made.
 */
#include "reverse/plan.h"

#include "analysis/objects.h"
#include "reverse/mincut.h"
#include "spaces/julia.h"
#include "spaces/kernels.h"

/* In quarters of a cycle, roughly. A cached index or address also hides from the loop
 * transformations, and from LLVM's vectoriser, how memory is accessed. */
enum {
    COST_INTEGER = 1,
    COST_FLOAT = 3,
    COST_LOAD = 4,
    COST_DIVISION = 24,
    COST_DEEP_DIVISION = 6,
    COST_CALL = 120,
    COST_CACHE = 4,
    COST_CACHED_BYTE = 2,
    COST_CACHED_INDEX = 40,
    COST_RANGE = 80,
    COST_RANGE_BYTE = 1,
    ASSUMED_TRIPS = 16,
    DEVICE_LOOP_FACTOR = 256, /* a thread has little room for a tape that grows */
};
#define MOST_WEIGHT (INT64_C(1) << 32)

void plan_link_twins(struct program *p)
{
    EACH(i, p->functions) {
        struct region *body = p->functions.at[i]->body;
        if (body->twin)
            body->twin->undone_by = body;
        WALK(op, body)
            for (unsigned j = 0; j < 2 && op->arm[j]; j++)
                if (op->arm[j]->twin)
                    op->arm[j]->twin->undone_by = op->arm[j];
    }
}

bool plan_in_scope(const struct value *value, const struct region *use)
{
    return !value->region || value->region == use || ir_within(use, value->region);
}

bool plan_is_counter(const struct value *value)
{
    return !value->def && !value->position && ir_is_loop_body(value->region);
}

enum fate plan_fate(const struct plan *plan, const struct value *value)
{
    return value->id < plan->count ? plan->fates[value->id] : FATE_UNUSED;
}

static void need_all(struct plan *plan, const value_list *values, const struct region *use)
{
    EACH(i, *values) {
        struct value *value = values->at[i];
        if (plan_in_scope(value, use) || plan->fates[value->id])
            continue;
        plan->fates[value->id] = FATE_NEEDED;
        PUSH(plan->p->arena, plan->considered, value);
    }
}

struct plan plan_find_needed(struct program *p)
{
    struct plan plan = {.p = p,
                        .fates = NEW_ARRAY(p->arena, unsigned char, p->value_count),
                        .count = p->value_count};
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body) {
            need_all(&plan, &op->in, op->region);
            for (unsigned j = 0; j < 2 && op->arm[j]; j++)
                need_all(&plan, &op->arm[j]->yields, op->arm[j]);
        }
    return plan;
}

static bool is_rounded(const struct value *value)
{
    return llvm_is_float(value->type) && value->def && ir_is_pure(value->def);
}

/* Float arithmetic may be contracted or reassociated differently the second time. That is harmless
 * unless a branch or an index hangs on it. */
static bool is_discontinuous(const struct op *op)
{
    bool steps = !llvm_is_float(op->out.at[0]->type) || op->code == LLVMFRem ||
                 ir_calls(op, "llvm.copysign.") || ir_calls(op, "llvm.floor.") ||
                 ir_calls(op, "llvm.ceil.") || ir_calls(op, "llvm.trunc.") ||
                 ir_calls(op, "llvm.rint.") || ir_calls(op, "llvm.round.") ||
                 ir_calls(op, "llvm.nearbyint.") || ir_calls(op, "llvm.roundeven.");
    for (unsigned i = 0; steps && i < op->in.count; i++)
        if (is_rounded(op->in.at[i]))
            return true;
    return false;
}

/* The tape of a deep nest comes from main memory, which is slower than dividing again. */
static bool has_long_tape(const struct region *region)
{
    enum { DEEP = 3 };
    unsigned depth = 0;
    for (; region && !region->releases && depth < DEEP; region = ir_parent(region))
        depth += ir_is_loop_body(region);
    return depth == DEEP;
}

/* Negative if the value cannot be recomputed. */
static int64_t recompute_cost(const struct value *value)
{
    const struct op *op = value->def;
    if (plan_is_counter(value))
        return 0;
    if (op && op->code == LLVMLoad)
        return op->reloadable || op->range ? COST_LOAD : -1;
    if (!op || !ir_is_pure(op) || op->out.count != 1 || op->code == LLVMFreeze ||
        is_discontinuous(op))
        return -1;
    if (op->code == LLVMFDiv || op->code == LLVMSDiv || op->code == LLVMUDiv ||
        op->code == LLVMSRem || op->code == LLVMURem || ir_calls(op, "llvm.sqrt."))
        return op->in.at[op->in.count - 1]->constant ? COST_FLOAT
               : has_long_tape(op->region)           ? COST_DEEP_DIVISION
                                                     : COST_DIVISION;
    if (ir_calls_library(op))
        return COST_CALL;
    return llvm_is_float(value->type) ? COST_FLOAT : COST_INTEGER;
}

static bool must_be_derived_again(const struct value *value)
{
    return julia_is_derived(value) && recompute_cost(value) > 0;
}

static int64_t cache_cost(const struct program *p, const struct value *value)
{
    unsigned bytes = ir_bytes(p, value->type);
    if (!bytes || must_be_derived_again(value))
        return MINCUT_INFINITE / MOST_WEIGHT / 2;
    bool index = !llvm_is_float(value->type) && bytes >= 4;
    int64_t cost = COST_CACHE + COST_CACHED_BYTE * (int64_t)bytes + (index ? COST_CACHED_INDEX : 0);
    bool scarce = p->spaces && value->region->loop_depth && device_is_target(p->module);
    return scarce ? cost * DEVICE_LOOP_FACTOR : cost;
}

static int64_t weight_of(const struct region *region, int64_t *weights)
{
    if (!region->owner)
        return 1;
    if (!weights[region->id]) {
        int64_t trips = 1;
        if (ir_is_loop_body(region) &&
            !(region->owner->counted && ir_integer(region->owner->in.at[0], &trips)))
            trips = ASSUMED_TRIPS;
        trips = MAX(1, MIN(trips, 1024));
        weights[region->id] = MIN(MOST_WEIGHT, weight_of(ir_parent(region), weights) * trips);
    }
    return weights[region->id];
}

struct graph {
    struct arena arena;
    unsigned *nodes; /* by value: its v.in; v.out follows */
    arc_list arcs;
    struct map ranges; /* by origin */
};

static unsigned node_of(struct plan *plan, struct graph *g, struct value *value)
{
    if (!g->nodes[value->id]) {
        g->nodes[value->id] = MINCUT_FIRST_NODE + 2 * plan->considered.count;
        PUSH(plan->p->arena, plan->considered, value);
    }
    return g->nodes[value->id];
}

static void build_graph(struct plan *plan, struct graph *g)
{
    int64_t *weights = NEW_ARRAY(&g->arena, int64_t, plan->p->region_count);
    g->nodes = NEW_ARRAY(&g->arena, unsigned, plan->count);
    EACH(i, plan->considered) {
        g->nodes[plan->considered.at[i]->id] = MINCUT_FIRST_NODE + 2 * i;
        PUSH(&g->arena, g->arcs, {MINCUT_FIRST_NODE + 2 * i + 1, MINCUT_SINK, MINCUT_INFINITE});
    }
    EACH(i, plan->considered) {
        struct value *value = plan->considered.at[i];
        unsigned node = g->nodes[value->id];
        int64_t weight = weight_of(value->region, weights),
                cost = map_get(&g->ranges, value) ? -1 : recompute_cost(value);
        PUSH(&g->arena, g->arcs, {MINCUT_SOURCE, node, cost < 0 ? MINCUT_INFINITE : cost * weight});
        const struct range_copy *range = map_get(&g->ranges, value);
        int64_t kept = range ? COST_RANGE + COST_RANGE_BYTE * (int64_t)MIN(range->bytes, 1 << 20)
                             : cache_cost(plan->p, value);
        PUSH(&g->arena, g->arcs, {node, node + 1, kept * weight});
        if (cost > 0 && value->def->range) {
            map_put(&g->arena, &g->ranges, value->def->range->origin, value->def->range);
            PUSH(&g->arena, g->arcs,
                 {node_of(plan, g, value->def->range->origin) + 1, node, MINCUT_INFINITE});
        }
        for (unsigned j = 0; cost > 0 && j < value->def->in.count; j++)
            if (!plan_in_scope(value->def->in.at[j], value->region->undone_by))
                PUSH(&g->arena, g->arcs,
                     {node_of(plan, g, value->def->in.at[j]) + 1, node, MINCUT_INFINITE});
    }
}

static void settle(struct plan *plan, const struct graph *g, const bool *forward_only,
                   struct value *value)
{
    unsigned char *fate = &plan->fates[value->id];
    if (*fate > FATE_NEEDED)
        return;
    bool cached = !plan_is_counter(value) && !must_be_derived_again(value) &&
                  (!forward_only || forward_only[g->nodes[value->id]]);
    *fate = cached ? FATE_CACHED : FATE_RECOMPUTED;
    if (cached || !value->def)
        return;
    struct range_copy *range = value->def->range;
    if (range) {
        range->used = true;
        if (!plan_in_scope(range->origin, value->region->undone_by))
            plan->fates[range->origin->id] = FATE_CACHED;
    } else if (value->def->after_free)
        value->def->access.object->kept = true;
    EACH(i, value->def->in)
        if (!plan_in_scope(value->def->in.at[i], value->region->undone_by))
            settle(plan, g, forward_only, value->def->in.at[i]);
}

static void drop_unused_ranges(struct program *p)
{
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (op->range && !op->range->used && op->range->copy) {
                ir_remove(op->range->copy);
                op->range->copy = NULL;
            }
}

void plan_decide(struct plan *plan, bool optimize)
{
    struct graph g = {0};
    unsigned needed = plan->considered.count;
    const bool *forward_only = NULL;
    if (optimize) {
        build_graph(plan, &g);
        forward_only = mincut(&g.arena, MINCUT_FIRST_NODE + 2 * plan->considered.count, g.arcs);
    }
    for (unsigned i = 0; i < needed; i++)
        settle(plan, &g, forward_only, plan->considered.at[i]);
    drop_unused_ranges(plan->p);
    arena_release(&g.arena);
}
