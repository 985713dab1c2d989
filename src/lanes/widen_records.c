/* Elements that lie one after another, and that the loop's body handles whole, such as complex
 * numbers. They are loaded at most once, as adjoining vectors, and their members are kept in
 * registers until the end of the body, which stores them at most once. */
#include "lanes/widener.h"

enum { MOST_MEMBERS = 4 };

struct record {
    struct value *members[MOST_MEMBERS]; /* as they are now or, if only added to, what is added */
    struct value *start, *mask;
};

/* The member that the access is to. */
static int64_t member_of(const struct lanes *l, const struct op *op)
{
    int64_t gap = lanes_gap(l, op), size = ir_bytes(l->n->p, accessed_type(op));
    return gap % size ? -1 : gap / size;
}

static bool holds_primal(const struct region *region, const struct op *op)
{
    EACH_OP(primal, region)
        if (primal->verbatim && primal->source == op->source)
            return true;
    return false;
}

/* Under a mask, zero may be added to the adjoint of whatever the primal reads in every lane. */
static bool all_lanes_may_touch(const struct lanes *l, const struct cluster *cluster,
                                const struct op *op)
{
    if (op->region == l->body)
        return true;
    if (cluster->touch.effects != EFFECT_ADD || op->region->loop_depth != l->body->loop_depth ||
        lanes_diverge(l, ir_parent(op->region)))
        return false;
    const struct region *parent = ir_parent(op->region);
    return holds_primal(parent, op) || (parent->twin && holds_primal(parent->twin, op)) ||
           !lanes_diverge(l, op->region);
}

unsigned lanes_record_size(const struct lanes *l, const struct cluster *cluster)
{
    int64_t slope;
    if (!cluster || !cluster->flat || !poly_is_number(cluster->slope, &slope) ||
        slope != cluster->high - cluster->low)
        return 0;
    LLVMTypeRef type = accessed_type(cluster->touch.op);
    unsigned seen = 0, count = (unsigned)(slope / ir_bytes(l->n->p, type));
    if (!llvm_is_float(type) || llvm_lanes(type) > 1 || count > MOST_MEMBERS)
        return 0;
    EACH(i, cluster->members) {
        const struct op *op = cluster->members.at[i];
        if (op->region != cluster->touch.op->region || !all_lanes_may_touch(l, cluster, op) ||
            accessed_type(op) != type || member_of(l, op) < 0)
            return 0;
        seen |= 1U << member_of(l, op);
    }
    return seen + 1 == 1U << count ? count : 0;
}

bool lanes_is_record(const struct lanes *l, const struct op *op)
{
    return lanes_record_size(l, map_get(&l->cluster_of, op));
}

static struct record *record_of(struct widener *w, const struct cluster *cluster)
{
    struct record *record = map_get(&w->records, cluster);
    if (!record) {
        record = NEW(w->b.p->arena, struct record);
        map_put(w->b.p->arena, &w->records, cluster, record);
        record->start = build_offset(&w->b, lane_address(w, cluster->touch.op, 0),
                                     build_int(&w->b, w->b.p->i64, cluster->low));
        unsigned count = lanes_record_size(w->l, cluster);
        if (w->left)
            record->mask =
                first_lanes(w, build_binary(&w->b, LLVMMul, w->left, build_size(&w->b, count)),
                            count * w->l->width);
    }
    return record;
}

struct value *member_of_all(struct widener *w, struct value *all, unsigned member)
{
    unsigned width = w->l->width, count = llvm_lanes(all->type) / width;
    int *mask = NEW_ARRAY(w->b.p->arena, int, width);
    for (unsigned lane = 0; lane < width; lane++)
        mask[lane] = (int)(lane * count + member);
    return build_shuffle(&w->b, all, NULL, mask, wide_type(w, llvm_scalar_type(all->type)));
}

struct value *all_of_members(struct widener *w, struct value *const *members, unsigned count)
{
    unsigned width = w->l->width;
    LLVMTypeRef type = LLVMVectorType(llvm_scalar_type(members[0]->type), count * width);
    struct value *all = NULL;
    for (unsigned member = 0; member < count; member++) {
        int *mask = NEW_ARRAY(w->b.p->arena, int, count *width);
        for (unsigned i = 0; i < count * width; i++)
            mask[i] = i % count == member  ? (int)(i / count)
                      : i % count < member ? (int)(width + i)
                                           : 0;
        all = build_shuffle(&w->b, members[member], all, mask, type);
    }
    return all;
}

static void load_members(struct widener *w, const struct cluster *cluster, struct record *record)
{
    const struct op *model = cluster->touch.op;
    unsigned count = lanes_record_size(w->l, cluster);
    struct value *all =
        widened_access(w, model, LLVMLoad, NULL, record->start,
                       LLVMVectorType(accessed_type(model), count * w->l->width), record->mask);
    for (unsigned member = 0; member < count; member++)
        if (!record->members[member])
            record->members[member] = member_of_all(w, all, member);
}

struct value *widen_member(struct widener *w, const struct cluster *cluster, const struct op *op)
{
    struct record *record = record_of(w, cluster);
    struct value **member = &record->members[member_of(w->l, op)];
    if (!*member && op->code != LLVMStore && cluster->touch.effects != EFFECT_ADD)
        load_members(w, cluster, record);
    if (op->code == LLVMLoad)
        return *member;
    struct value *value = stored_value(w, op);
    *member = op->code == LLVMStore || !*member || ir_is_zero(*member)
                  ? value
                  : build_binary(&w->b, LLVMFAdd, *member, value);
    return NULL;
}

void widen_record_end(struct widener *w, const struct cluster *cluster)
{
    const struct record *record = map_get(&w->records, cluster);
    if (!record || cluster->touch.effects == EFFECT_READ)
        return;
    struct value *all = all_of_members(w, record->members, lanes_record_size(w->l, cluster));
    widened_access(w, cluster->touch.op,
                   cluster->touch.effects == EFFECT_ADD ? OP_ACCUMULATE : LLVMStore, all,
                   record->start, NULL, record->mask);
}
