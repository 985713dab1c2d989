/* What running a loop in lanes would gain, in operations counted roughly. */
#include "lanes/lanes.h"

enum { ASSUMED_TRIPS = 8, CALL_COST = 12 };

struct cost {
    double scalar, vector;
};

static struct cost access_cost(const struct lanes *l, const struct op *op)
{
    double each = op->code == OP_ACCUMULATE ? 2 : 1,
           registers = (double)l->width / l->register_lanes;
    if (lanes_private(l, op))
        return (struct cost){each, each * registers};
    if (!lanes_vary(l, ir_address(op)))
        return (struct cost){each, op->code == OP_ACCUMULATE ? registers + 4 : 1};
    if (lanes_record_size(l, map_get(&l->cluster_of, op)))
        return (struct cost){
            each, registers * (lanes_record_size(l, map_get(&l->cluster_of, op)) > 1 ? 1.5 : 1)};
    if (lanes_are_adjacent(l, op))
        return (struct cost){each, each * registers};
    /* In an inner loop each lane is a stream of its own, which the caches follow less well. */
    double apart = lanes_diverge(l, op->region)                   ? 1.5
                   : op->region->loop_depth > l->body->loop_depth ? 0.5
                                                                  : 0.25;
    double shared = map_get(&l->partners, op) ? 0.6 : 1;
    return (struct cost){each, l->width * shared * (each + apart)};
}

/* What fills registers already gains only where all iterations share it. */
static struct cost wide_tangent_cost(const struct lanes *l, const struct op *op)
{
    double each = op->code == OP_ACCUMULATE ? 2 : op->code == OP_SHUFFLE ? 0.5 : 1;
    if (!ir_address(op))
        return (struct cost){each, lanes_any_varies(l, &op->in) ? each * l->width : each};
    if (llvm_lanes(ir_address(op)->type) > 1)
        each *= llvm_lanes(ir_address(op)->type) / 2.0;
    bool shared = !lanes_private(l, op) && !lanes_vary(l, ir_address(op));
    return (struct cost){each, !shared                ? each * l->width
                               : op->code == LLVMLoad ? each
                                                      : each + l->width / 2.0};
}

static struct cost op_cost(const struct lanes *l, const struct op *op)
{
    double registers = (double)l->width / l->register_lanes;
    if (ir_address(op)
            ? is_wide_tangent(l, op, accessed_type(op))
            : !op->arm[0] && op->out.count && is_wide_tangent(l, op, op->out.at[0]->type))
        return wide_tangent_cost(l, op);
    if (ir_address(op))
        return access_cost(l, op);
    if (op->arm[0] || op->out.count != 1)
        return (struct cost){
            1, 1 + (op->code == OP_IF && lanes_vary(l, op->in.at[0]) ? registers : 0)};
    if (!llvm_is_float(op->out.at[0]->type) && op->code != LLVMFCmp)
        return (struct cost){0.1, 0.1};
    if (!lanes_vary(l, op->out.at[0]))
        return (struct cost){1, 1};
    if (ir_calls_library(op) && !has_vector_math(l, op))
        return (struct cost){CALL_COST, (CALL_COST + 1.0) * l->width};
    return ir_calls_library(op) ? (struct cost){CALL_COST, CALL_COST * registers}
                                : (struct cost){1, registers};
}

/* How often one iteration takes an arm that the lanes disagree on, and how often any lane does. */
struct odds {
    double one, any;
};

static void add_region(const struct lanes *l, const struct region *region, struct odds branch,
                       struct odds reached, struct cost *total)
{
    EACH_OP(op, region) {
        struct cost own = op_cost(l, op);
        total->scalar += reached.one * own.scalar;
        total->vector += (lanes_call_in_turn(l, op) ? reached.one : reached.any) * own.vector;
        struct odds arm = op->code == OP_LOOP ? (struct odds){ASSUMED_TRIPS, ASSUMED_TRIPS}
                          : op->code == OP_IF && !lanes_agree(l, op) ? branch
                                                                     : (struct odds){0.5, 0.5};
        for (unsigned i = 0; i < 2 && op->arm[i]; i++)
            add_region(l, op->arm[i], branch,
                       (struct odds){reached.one * arm.one, reached.any * arm.any}, total);
    }
}

static double gain_if(const struct lanes *l, struct odds branch)
{
    struct cost total = {0, 0};
    add_region(l, l->body, branch, (struct odds){1, 1}, &total);
    return l->width * total.scalar / total.vector;
}

/* Branches are taken to be rare, but must not make it a loss if they are common. */
double lanes_estimate_gain(const struct lanes *l)
{
    double common = gain_if(l, (struct odds){0.6, 1});
    return common < 1 ? common : gain_if(l, (struct odds){0.2, 0.3});
}
