/* The transpose of `x[i] += e` takes the adjoint of x[i], clears it, and adds it back. The last two
 * cancel if only accumulations may touch it in between. */
#include "lanes/lanes.h"

enum { LOOK_AHEAD = 64 };

static bool is_same_place(const struct op *op, const struct op *load)
{
    return op->in.at[1] == load->in.at[0] && op->masked == load->masked &&
           (!op->masked || LAST(op->in) == LAST(load->in));
}

static bool is_clearing(const struct op *op, const struct op *load)
{
    return op && op->code == LLVMStore && op->linear && ir_is_zero(op->in.at[0]) &&
           op->in.at[0]->type == load->out.at[0]->type && is_same_place(op, load);
}

static bool are_beside(struct nest *n, const struct op *x, const struct op *y)
{
    int64_t gap;
    return ir_address(y) &&
           poly_differ_by(&n->g, poly_of(&n->g, ir_address(y)), poly_of(&n->g, ir_address(x)),
                          &gap) &&
           (gap >= ir_bytes(n->p, accessed_type(x)) || -gap >= ir_bytes(n->p, accessed_type(y)));
}

static void cancel(struct nest *n, const struct op *load, struct op *clearing)
{
    struct touch own = {.op = load, .access = load->access, .effects = EFFECT_WRITE};
    struct op *op = clearing->next;
    for (unsigned i = 0; op && !op->arm[0] && i < LOOK_AHEAD; op = op->next, i++) {
        if (op->code == OP_ACCUMULATE && op->in.at[0] == load->out.at[0] &&
            is_same_place(op, load)) {
            ir_remove(clearing);
            ir_remove(op);
            return;
        }
        touch_list touches = {0};
        nest_touches(n, op, &touches);
        EACH(j, touches)
            if (touches.at[j].effects != EFFECT_ADD && touches_may_overlap(&own, &touches.at[j]) &&
                !are_beside(n, load, op))
                return;
    }
}

void cancel_round_trips(struct nest *n, struct region *region)
{
    WALK(op, region)
        if (op->code == LLVMLoad && op->linear && op->access.object && is_clearing(op->next, op))
            cancel(n, op, op->next);
}
