/* Accesses in lanes. */
#include "lanes/widener.h"

#include "analysis/moves.h"

struct value *widened_access(struct widener *w, const struct op *op, unsigned code,
                             struct value *value, struct value *address, LLVMTypeRef type,
                             struct value *mask)
{
    mask = mask ? build_stretch(&w->b, mask, llvm_lanes(value ? value->type : type)) : NULL;
    struct op *copy = build_clone(&w->b, op);
    copy->verbatim = false;
    copy->code = code;
    copy->in = copy->out = (value_list){0};
    if (value)
        PUSH(w->b.p->arena, copy->in, value);
    PUSH(w->b.p->arena, copy->in, address);
    if (mask)
        PUSH(w->b.p->arena, copy->in, mask);
    copy->masked = mask;
    return value ? NULL : ir_result(w->b.p, copy, type, op->linear);
}

struct value *stored_value(struct widener *w, const struct op *op)
{
    struct value *value = op->code == LLVMLoad ? NULL : wide(w, op->in.at[0]);
    return op->code == OP_ACCUMULATE && w->mask
               ? build_select(&w->b, w->mask, value, build_zero(&w->b, value->type))
               : value;
}

/* The first lane may not run, and the program's own arithmetic may then wrap. */
static struct value *speculated_address(struct widener *w, const struct op *op)
{
    struct algebra *g = &w->l->n->g;
    const struct cluster *cluster = map_get(&w->l->cluster_of, op);
    struct value *base = ir_base(ir_address(op)), *start = copied(&w->first, base);
    struct poly address = *cluster->address;
    for (unsigned i = 0; i < address.count; i++)
        for (unsigned j = 0; j < POLY_DEGREE && address.terms[i].atoms[j]; j++)
            address.terms[i].atoms[j] = copied(&w->first, address.terms[i].atoms[j]);
    struct value *distance = build_binary(&w->b, LLVMSub, poly_build(g, &w->b, &address),
                                          build_reinterpret(&w->b, start, g->p->i64));
    return build_offset(
        &w->b, start,
        build_binary(&w->b, LLVMAdd, distance,
                     build_int(&w->b, g->p->i64, lanes_gap(w->l, op) + cluster->low)));
}

/* A vector of truth values is packed, where memory has a byte for each. */
static struct value *access_adjacent(struct widener *w, const struct op *op)
{
    struct builder *b = &w->b;
    LLVMTypeRef type = accessed_type(op), stored = wide_type(w, type == b->p->i1 ? b->p->i8 : type);
    bool picks = w->mask && !lanes_have_slots(w->l, op);
    struct value *value =
        picks && op->code != LLVMLoad ? wide(w, op->in.at[0]) : stored_value(w, op);
    struct value *address = picks ? speculated_address(w, op) : lane_address(w, op, 0);
    value = value ? build_cast(b, LLVMZExt, value, stored) : NULL;
    value = widened_access(w, op, op->code, value, address, stored, picks ? w->mask : w->bound);
    return value ? build_cast(b, LLVMTrunc, value, wide_type(w, type)) : NULL;
}

/* What an accumulation adds, with zero in every lane that does not run. */
static struct value *live_term(struct widener *w, const struct op *op)
{
    struct value *term = wide(w, op->in.at[0]), *live = live_lanes(w);
    return live ? build_select(&w->b, live, term, build_zero(&w->b, term->type)) : term;
}

/* Whether the accesses are those of a stencil's adjoint: each adds to neighbouring elements, and
 * together they reach no further than one vector. */
static bool is_gathered(const struct widener *w, const struct cluster *cluster)
{
    int64_t size;
    if (!cluster || !cluster->flat || cluster->touch.effects != EFFECT_ADD ||
        llvm_lanes(accessed_type(cluster->touch.op)) > 1 || cluster->members.count < 2 ||
        !poly_is_number(cluster->slope, &size) ||
        cluster->high - cluster->low > size * (w->l->width + 1))
        return false;
    EACH(i, cluster->members) {
        const struct op *op = cluster->members.at[i];
        if (op->region != w->l->body || accessed_type(op) != accessed_type(cluster->touch.op) ||
            size != ir_bytes(w->b.p, accessed_type(op)) || lanes_gap(w->l, op) % size)
            return false;
    }
    return true;
}

void widen_access(struct widener *w, const struct op *op)
{
    struct value *pointer = ir_address(op), *loaded = NULL;
    if (lanes_private(w->l, op)) {
        loaded = widen_private(w, op);
    } else if (!lanes_vary(w->l, pointer) && op->code == LLVMLoad) {
        copy_op(&w->first, &w->b, op);
    } else if (!lanes_vary(w->l, pointer)) {
        widened_access(w, op, op->code, sum_of_lanes(w, live_term(w, op)),
                       copied(&w->first, pointer), NULL, NULL);
    } else if (lanes_is_record(w->l, op)) {
        loaded = widen_member(w, map_get(&w->l->cluster_of, op), op);
    } else if (!lanes_are_adjacent(w->l, op)) {
        loaded = widen_scattered(w, op);
    } else if (!is_gathered(w, map_get(&w->l->cluster_of, op))) {
        loaded = access_adjacent(w, op);
    }
    if (loaded)
        map_put(w->b.p->arena, &w->wide, op->out.at[0], loaded);
}

/* A value of the vector loop's last iteration. */
static struct value *carry(struct widener *w, struct value *value, struct value **last)
{
    struct value *previous =
        build_carry(&w->b, w->loop, build_zero(&w->b, value->type), value->linear);
    LAST(w->loop->arm[0]->yields) = value;
    *last = LAST(w->loop->out);
    return previous;
}

/* The lanes of `term` moved up by `shift`, after the last ones of `previous`. */
static struct value *shifted(struct widener *w, struct value *previous, struct value *term,
                             int64_t shift)
{
    int64_t width = w->l->width;
    int *mask = NEW_ARRAY(w->b.p->arena, int, width);
    for (int64_t lane = 0; lane < width; lane++)
        mask[lane] = (int)(width + lane - shift);
    return build_shuffle(&w->b, previous, term, mask, term->type);
}

static struct value *plus(struct widener *w, struct value *sum, struct value *term)
{
    return sum ? build_binary(&w->b, LLVMFAdd, sum, term) : term;
}

/* Shifts each term to the lanes of the elements that it is for, so that each element is written
 * once. What is shifted out joins the next iteration, or is added after the last. */
static void gather(struct widener *w, const struct cluster *cluster)
{
    struct builder *b = &w->b;
    const struct op *model = cluster->touch.op;
    int64_t size = ir_bytes(b->p, accessed_type(model)), width = w->l->width;
    int64_t reach = (cluster->high - cluster->low) / size - 1;
    struct value *start =
        build_offset(b, lane_address(w, model, 0), build_int(b, b->p->i64, cluster->low));
    struct value *sum = NULL, *spilt = NULL, *last_start, *last, *elements = NULL, *last_elements;
    carry(w, start, &last_start);
    if (w->left)
        carry(w, elements = build_binary(b, LLVMAdd, w->left, build_size(b, reach)),
              &last_elements);
    EACH(i, cluster->members) {
        struct value *term = live_term(w, cluster->members.at[i]);
        int64_t shift = lanes_gap(w->l, cluster->members.at[i]) / size;
        sum = plus(w, sum, shift ? shifted(w, carry(w, term, &last), term, shift) : term);
        *b = build_at_end(b, w->loop->region);
        spilt = shift ? plus(w, spilt, shifted(w, last, build_zero(b, term->type), shift)) : spilt;
        *b = build_at_end(b, w->loop->arm[0]);
    }
    widened_access(w, model, OP_ACCUMULATE, sum, start, NULL,
                   elements ? first_lanes(w, elements, w->l->width) : NULL);
    *b = build_at_end(b, w->loop->region);
    start = build_offset(b, last_start, build_int(b, b->p->i64, width * size));
    if (elements && spilt)
        widened_access(w, model, OP_ACCUMULATE, spilt, start, NULL,
                       first_lanes(w, build_binary(b, LLVMSub, last_elements, build_size(b, width)),
                                   w->l->width));
    for (int64_t lane = 0; !elements && lane < reach; lane++)
        widened_access(w, model, OP_ACCUMULATE, lane_of(w, spilt, (unsigned)lane),
                       build_offset(b, start, build_int(b, b->p->i64, lane * size)), NULL, NULL);
    *b = build_at_end(b, w->loop->arm[0]);
    nest_remark(w->l->n, w->l->body, "its stencil's adjoint is gathered");
}

void widen_deferred(struct widener *w, const struct region *region)
{
    EACH(i, w->l->clusters) {
        const struct cluster *cluster = w->l->clusters.at[i];
        if (cluster->touch.op->region == region && lanes_record_size(w->l, cluster))
            widen_record_end(w, cluster);
        else if (cluster->touch.op->region == region && is_gathered(w, cluster))
            gather(w, cluster);
    }
}
