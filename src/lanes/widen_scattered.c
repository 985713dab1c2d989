/* Accesses whose lanes lie apart, and are made one lane at a time. Two that are neighbours, such as
 * the coordinates of a point, go together as one vector of two. */
#include "lanes/widener.h"

enum { LOOK_AHEAD = 24, DEEPEST_ADDRESS = 10, SPARE_BYTES = WIDEST_TANGENT, SPARE_ALIGN = 16 };

/* Nothing else in the loop touches what it does, but to read or to add as it does itself. */
static bool may_move(const struct lanes *l, const struct op *op)
{
    const struct cluster *cluster = map_get(&l->cluster_of, op);
    return op->code != LLVMStore && !op->atomic && !lanes_private(l, op) &&
           (!cluster || cluster->touch.effects == EFFECT_READ ||
            cluster->touch.effects == EFFECT_ADD);
}

/* The distance to the other's element, in elements; 0 unless they are neighbours. */
static int64_t step_to(const struct lanes *l, const struct op *op, const struct op *other)
{
    struct algebra *g = &l->n->g;
    int64_t gap, size = ir_bytes(g->p, accessed_type(op));
    return other->code == op->code && accessed_type(other) == accessed_type(op) &&
                   poly_differ_by(g, poly_of(g, ir_address(other)), poly_of(g, ir_address(op)),
                                  &gap) &&
                   (gap == size || gap == -size)
               ? gap / size
               : 0;
}

static bool may_pair(const struct lanes *l, const struct op *op)
{
    return ir_address(op) && llvm_is_float(accessed_type(op)) &&
           llvm_lanes(accessed_type(op)) == 1 && lanes_vary(l, ir_address(op)) &&
           !map_get(&l->partners, op) && may_move(l, op) && !lanes_are_adjacent(l, op) &&
           !lanes_is_record(l, op);
}

void lanes_find_partners(struct lanes *l)
{
    WALK(op, l->body) {
        unsigned tried = may_pair(l, op) ? 0 : LOOK_AHEAD;
        for (struct op *other = op->next; other && tried < LOOK_AHEAD; other = other->next) {
            tried += other->code == OP_ABANDON ? LOOK_AHEAD : other->code == op->code;
            if (step_to(l, op, other) && may_pair(l, other)) {
                map_put(&l->n->arena, &l->partners, op, other);
                map_put(&l->n->arena, &l->partners, other, op);
                break;
            }
        }
    }
}

/* One lane of an address or an index. Computing it again costs less than taking it from a vector.
 */
static struct value *in_lane(struct widener *w, struct value *value, unsigned lane, unsigned depth)
{
    struct builder *b = &w->b;
    const struct op *op = value->def;
    if (!lanes_vary(w->l, value))
        return copied(&w->first, value);
    if (value == w->l->index)
        return build_binary(b, LLVMAdd, copied(&w->first, value), build_size(b, lane));
    if (!op || !depth || llvm_is_float(value->type) ||
        !(op->code == LLVMLoad ? may_move(w->l, op) : ir_is_pure(op) && op->code != LLVMFreeze) ||
        (op->in.count && llvm_is_float(op->in.at[0]->type)))
        return lane_of(w, wide(w, value), lane);
    struct value *known = map_get(&w->singles[lane], value);
    if (known && ir_within(b->region, known->region))
        return known;
    struct value **in = NEW_ARRAY(b->p->arena, struct value *, op->in.count);
    EACH(i, op->in)
        in[i] = in_lane(w, op->in.at[i], lane, depth - 1);
    struct op *copy = build_clone(b, op);
    copy->in.at = in;
    map_put(b->p->arena, &w->singles[lane], value, copy->out.at[0]);
    return copy->out.at[0];
}

struct value *lane_address(struct widener *w, const struct op *op, unsigned lane)
{
    const struct cluster *cluster = map_get(&w->l->cluster_of, op);
    if (!cluster || !lane)
        return in_lane(w, ir_address(op), lane, DEEPEST_ADDRESS);
    struct builder before = build_before(w->b.p, w->loop);
    struct value *distance = poly_build(
        &w->l->n->g, &before, poly_add(&w->l->n->g, &(struct poly){0}, lane, cluster->slope));
    return build_offset(&w->b, lane_address(w, op, 0), distance);
}

static struct value *spare_memory(struct widener *w)
{
    if (!w->spare) {
        struct builder b = build_at_start(w->b.p, w->b.region->function->body);
        w->spare = build_value(&b, LLVMAlloca, b.p->ptr, VALUES(build_size(&b, SPARE_BYTES)));
        w->spare->def->align = SPARE_ALIGN;
        build_store(&b, build_zero(&b, LLVMVectorType(b.p->i8, SPARE_BYTES)), w->spare,
                    SPARE_ALIGN);
    }
    return w->spare;
}

/* Makes an access like `op` for each lane, `offset` bytes from its address, with that lane's part
 * of `all`. Gives what is loaded, one lane's part after another. */
static struct value *each_lane(struct widener *w, const struct op *op, int64_t offset,
                               struct value *all, LLVMTypeRef part)
{
    struct builder *b = &w->b;
    struct value **loaded = NEW_ARRAY(b->p->arena, struct value *, w->l->width);
    struct value *distance = build_int(b, b->p->i64, offset), *masked = NULL;
    if (live_lanes(w)) {
        masked = wide(w, ir_address(op));
        struct value *spare = build_offset(b, spare_memory(w), build_int(b, b->p->i64, -offset));
        masked = build_select(b, live_lanes(w), masked, build_splat(b, spare, masked->type));
    }
    for (unsigned lane = 0; lane < w->l->width; lane++) {
        struct value *address = masked ? lane_of(w, masked, lane) : lane_address(w, op, lane);
        struct value *own = all ? build_slice(b, all, (int)(lane * llvm_lanes(part)), part) : NULL;
        loaded[lane] =
            widened_access(w, op, op->code, own, build_offset(b, address, distance), part, NULL);
        b->region->last->align = offset ? 1 : op->align;
    }
    return all ? NULL : join_lanes(w, loaded, w->l->width);
}

/* A pair is loaded at its first member, and added to at its second. */
static struct value *widen_pair(struct widener *w, const struct op *op, const struct op *partner)
{
    LLVMTypeRef type = accessed_type(op), pair = LLVMVectorType(type, 2);
    bool upper = step_to(w->l, op, partner) < 0;
    int64_t offset = upper ? -(int64_t)ir_bytes(w->b.p, type) : 0;
    struct value *waiting = map_get(&w->halves, op), *both[2];
    if (op->code == LLVMLoad && !waiting) {
        struct value *all = each_lane(w, op, offset, NULL, pair);
        map_put(w->b.p->arena, &w->halves, partner, member_of_all(w, all, !upper));
        return member_of_all(w, all, upper);
    }
    if (op->code == LLVMLoad)
        return waiting;
    both[upper] = stored_value(w, op);
    both[!upper] = waiting;
    if (waiting)
        each_lane(w, op, offset, all_of_members(w, both, 2), pair);
    else
        map_put(w->b.p->arena, &w->halves, partner, both[upper]);
    return NULL;
}

struct value *widen_scattered(struct widener *w, const struct op *op)
{
    const struct op *partner = map_get(&w->l->partners, op);
    return partner ? widen_pair(w, op, partner)
                   : each_lane(w, op, 0, stored_value(w, op), accessed_type(op));
}
