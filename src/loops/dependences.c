/* Iterations are independent if no byte that one of them writes is touched by another.
 * Accumulations commute, so they conflict only with other kinds of access. */
#include "loops/lanes.h"

#include <stdlib.h>

enum { MOST_TOUCHES = 400, MOST_TESTS = 24 };

static const char depends[] = "an iteration may touch memory that another writes";

static bool conflict(const struct touch *x, const struct touch *y)
{
    unsigned both = x->effects | y->effects;
    return both != EFFECT_READ && both != EFFECT_ADD && touches_may_overlap(x, y);
}

/* NULL unless the address moves by equal steps, and with nothing else in the loop. */
static struct cluster *find_cluster(struct lanes *l, const struct touch *touch)
{
    struct algebra *g = &l->n->g;
    struct value *pointer = ir_address(touch->op);
    const struct poly *address = pointer ? poly_of(g, pointer) : NULL;
    const struct poly *slope = poly_slope(g, address, l->index);
    if (!slope || poly_atom_inside(address, l->body, l->index))
        return NULL;
    struct cluster *cluster = NULL;
    int64_t gap = 0;
    for (unsigned i = 0; i < l->clusters.count && !cluster; i++)
        if (poly_differ_by(g, address, l->clusters.at[i]->address, &gap))
            cluster = l->clusters.at[i];
    if (!cluster) {
        cluster = NEW(g->arena, struct cluster);
        *cluster = (struct cluster){.touch = *touch, .address = address, .slope = slope};
        PUSH(g->arena, l->clusters, cluster);
        gap = 0;
    }
    cluster->touch.effects |= touch->effects;
    cluster->low = MIN(cluster->low, gap);
    cluster->high = MAX(cluster->high, gap + ir_bytes(g->p, accessed_type(touch->op)));
    PUSH(g->arena, cluster->members, (struct op *)touch->op);
    map_put(g->arena, &l->cluster_of, touch->op, cluster);
    return cluster;
}

static bool steps_clear_of_itself(const struct cluster *cluster)
{
    int64_t slope;
    return poly_is_number(cluster->slope, &slope) && llabs(slope) >= cluster->high - cluster->low;
}

const char *lanes_find_dependences(struct lanes *l)
{
    touch_list all = {0};
    nest_touches(l->n, l->loop, &all);
    if (all.count > MOST_TOUCHES)
        return "it is too long";
    EACH(i, all)
        if (all.at[i].effects & EFFECT_UNKNOWN)
            return "it has calls or other effects";
    EACH(i, all)
        if (!lanes_private(l, all.at[i].op) && !find_cluster(l, &all.at[i]))
            EACH(j, all)
                if (conflict(&all.at[i], &all.at[j]))
                    return depends;
    EACH(i, l->clusters)
        for (unsigned j = 0; j <= i; j++) {
            struct cluster *x = l->clusters.at[i], *y = l->clusters.at[j];
            if (!conflict(&x->touch, &y->touch) || (x == y && steps_clear_of_itself(x)))
                continue;
            if (x == y || l->tests.count == 2 * MOST_TESTS)
                return depends;
            PUSH(&l->n->arena, l->tests, x);
            PUSH(&l->n->arena, l->tests, y);
        }
    return NULL;
}

struct extent {
    struct value *low, *high;
};

static struct extent extent_of(struct lanes *l, struct builder *b, const struct cluster *cluster)
{
    struct algebra *g = &l->n->g;
    const struct poly *slope = cluster->slope;
    struct value *step = poly_build(g, b, slope);
    struct value *first =
        poly_build(g, b, poly_substitute(g, cluster->address, l->index, poly_number(g, 0)));
    struct value *steps = build_binary(b, LLVMSub, l->loop->in.at[0], build_size(b, 1));
    struct value *last = build_binary(b, LLVMAdd, first, build_binary(b, LLVMMul, steps, step));
    int64_t known;
    struct value *falls = poly_is_number(slope, &known)
                              ? build_int(b, b->p->i1, known < 0)
                              : build_compare(b, LLVMIntSLT, step, build_size(b, 0));
    return (struct extent){build_binary(b, LLVMAdd, build_select(b, falls, last, first),
                                        build_int(b, b->p->i64, cluster->low)),
                           build_binary(b, LLVMAdd, build_select(b, falls, first, last),
                                        build_int(b, b->p->i64, cluster->high))};
}

struct value *lanes_test(struct lanes *l, struct builder *b)
{
    struct value *all = build_int(b, b->p->i1, 1);
    for (unsigned i = 0; i < l->tests.count; i += 2) {
        struct extent x = extent_of(l, b, l->tests.at[i]), y = extent_of(l, b, l->tests.at[i + 1]);
        struct value *apart = build_binary(b, LLVMOr, build_compare(b, LLVMIntULE, x.high, y.low),
                                           build_compare(b, LLVMIntULE, y.high, x.low));
        all = i ? build_binary(b, LLVMAnd, all, apart) : apart;
    }
    return all;
}
