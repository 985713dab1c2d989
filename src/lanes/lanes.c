/* What differs between the lanes. */
#include "lanes/lanes.h"

bool lanes_vary(const struct lanes *l, const struct value *value)
{
    return map_get(&l->varying, value);
}

bool lanes_diverge(const struct lanes *l, const struct region *region)
{
    for (; region != l->body; region = ir_parent(region))
        if (region->owner->code == OP_IF && lanes_vary(l, region->owner->in.at[0]))
            return true;
    return false;
}

bool lanes_private(const struct lanes *l, const struct op *op)
{
    return op->access.object && map_get(&l->privates, op->access.object);
}

LLVMTypeRef accessed_type(const struct op *op)
{
    return (op->code == LLVMLoad ? op->out : op->in).at[0]->type;
}

/* The distance between neighbouring lanes' addresses, if it is known. */
static const struct poly *slope_of(const struct lanes *l, const struct op *op)
{
    const struct cluster *cluster = map_get(&l->cluster_of, op);
    if (cluster)
        return cluster->slope;
    const struct poly *x = poly_of(&l->n->g, ir_address(op));
    for (unsigned i = 0; i < x->count; i++)
        for (unsigned j = 0; j < POLY_DEGREE && x->terms[i].atoms[j]; j++)
            if (x->terms[i].atoms[j] != l->index && lanes_vary(l, x->terms[i].atoms[j]))
                return NULL;
    return poly_slope(&l->n->g, x, l->index);
}

bool lanes_have_masks(const struct lanes *l)
{
    return !l->n->a->request->nested && llvm_target_has(l->n->function->source, "+avx512vl");
}

bool lanes_have_slots(const struct lanes *l, const struct op *op)
{
    const struct cluster *cluster = map_get(&l->cluster_of, op);
    return op->access.plane == PLANE_TAPE && !op->from_copy && cluster && cluster->flat;
}

bool lanes_are_adjacent(const struct lanes *l, const struct op *op)
{
    int64_t step;
    LLVMTypeRef type = accessed_type(op);
    const struct cluster *cluster = map_get(&l->cluster_of, op);
    uint64_t bits = type == l->n->p->i1 ? 8 : LLVMSizeOfTypeInBits(l->n->p->layout, type);
    bool maskable = cluster && !op->atomic && lanes_have_masks(l) &&
                    !lanes_vary(l, ir_base(ir_address(op))) &&
                    ir_base(ir_address(op))->type == l->n->p->ptr;
    return (lanes_have_slots(l, op) || maskable || !lanes_diverge(l, op->region)) &&
           poly_is_number(slope_of(l, op), &step) && step * 8 == (int64_t)bits;
}

int64_t lanes_gap(const struct lanes *l, const struct op *op)
{
    const struct cluster *cluster = map_get(&l->cluster_of, op);
    return *(const int64_t *)map_get(&l->gaps, op) - cluster->low;
}

bool lanes_any_varies(const struct lanes *l, const value_list *values)
{
    EACH(i, *values)
        if (lanes_vary(l, values->at[i]))
            return true;
    return false;
}

static bool vary(struct lanes *l, struct value *value, bool varies)
{
    return varies && map_add(&l->n->arena, &l->varying, value);
}

/* A load of what an earlier lane may have stored. */
static bool is_rewritten(const struct lanes *l, const struct op *op)
{
    const struct cluster *cluster = map_get(&l->cluster_of, op);
    return cluster && cluster->touch.effects != EFFECT_READ;
}

bool lanes_agree(const struct lanes *l, const struct op *construct)
{
    return !lanes_vary(l, construct->in.at[0]) &&
           (construct->code == OP_IF || !lanes_vary(l, construct->arm[0]->yields.at[0]));
}

void lanes_find_varying(struct lanes *l)
{
    EACH(i, l->body->params)
        vary(l, l->body->params.at[i], !i || !l->skims);
    for (bool changed = true; changed;) {
        changed = false;
        WALK(op, l->body)
            EACH(i, op->out) {
                bool varies =
                    op->arm[0]
                        ? i < op->arm[0]->yields.count && lanes_vary(l, op->arm[0]->yields.at[i])
                        : lanes_any_varies(l, &op->in) ||
                              (lanes_private(l, op) && !manages_block(op)) || is_rewritten(l, op);
                if (op->code == OP_IF)
                    varies |=
                        lanes_vary(l, op->in.at[0]) || lanes_vary(l, op->arm[1]->yields.at[i]);
                if (op->code == OP_LOOP)
                    varies |= !lanes_agree(l, op);
                varies |= l->jams && op->code == OP_RESERVE;
                if (op->code == OP_LOOP)
                    changed |=
                        vary(l, op->arm[0]->params.at[i], varies |= lanes_vary(l, op->in.at[i]));
                changed |= vary(l, op->out.at[i], varies);
            }
    }
}

static bool is_unread(const struct lanes *l, const struct value *param)
{
    EACH(i, l->body->yields)
        if (l->body->yields.at[i] == param)
            return false;
    WALK(op, l->body) {
        EACH(i, op->in)
            if (op->in.at[i] == param)
                return false;
        for (unsigned j = 0; j < 2 && op->arm[j]; j++)
            EACH(i, op->arm[j]->yields)
                if (op->arm[j]->yields.at[i] == param)
                    return false;
    }
    return true;
}

/* The primal's order can be kept if an iteration adds one term at most. */
static bool classify_sum(struct lanes *l, unsigned position, const struct map *sum)
{
    unsigned terms = 0;
    bool strict = false;
    WALK(op, l->body) {
        if (op->arm[0] || op->code == LLVMSelect || op->out.count != 1 ||
            !map_get(sum, op->out.at[0]))
            continue;
        terms += 1 + (op->region->loop_depth > l->body->loop_depth || ir_calls(op, "llvm.fma."));
        strict |= op->verbatim && !(LLVMGetFastMathFlags(op->source) & LLVMFastMathAllowReassoc);
    }
    l->carriages[position] = strict ? CARRY_ORDERED : CARRY_SUM;
    return !strict || terms == 1;
}

const char *lanes_classify_carried(struct lanes *l)
{
    l->carriages = NEW_ARRAY(&l->n->arena, enum carriage, l->loop->in.count);
    for (unsigned i = 1; i < l->loop->in.count; i++) {
        struct map sum = {0};
        if (!l->body->twin && is_unread(l, l->body->params.at[i]))
            continue;
        bool real = llvm_is_float(l->loop->in.at[i]->type);
        if (!(real || l->jams) || !is_sum(l->n, l->loop, i, &sum))
            return "each iteration depends on the one before";
        l->carriages[i] = CARRY_SUM;
        if (real && !classify_sum(l, i, &sum))
            return "the terms of its sum must be added in order";
    }
    return NULL;
}
