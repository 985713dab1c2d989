/* An object that is read far more often than it is written is cheaper to put back than to remember:
 * each store first loads what it overwrites, and the reverse sweep stores that again. */
#include "loops/nest.h"

#include "analysis/calls.h"

/* Logging a store costs about as much as caching this many loads. */
enum { LOG_COST = 3, ASSUMED_TRIPS = 16 };

static double frequency(const struct op *op)
{
    double product = 1;
    for (unsigned i = 0; i < op->region->loop_depth; i++)
        product *= ASSUMED_TRIPS;
    return product;
}

static const struct op *outermost_loop(const struct op *op)
{
    const struct op *found = op;
    for (const struct region *region = op->region; region->owner; region = ir_parent(region))
        found = ir_is_loop_body(region) ? region->owner : found;
    return found;
}

/* Loads whose values are factors of tangents. */
static struct map find_factors(struct nest *n)
{
    struct map factors = {0};
    WALK(op, n->function->body)
        if (op->code == OP_SCALE && ir_defined_by(op->in.at[1], LLVMLoad))
            map_add(&n->arena, &factors, op->in.at[1]->def);
    return factors;
}

/* A load can be repeated only if no store follows it in its own region. */
static bool is_last_in_region(const struct nest *n, const struct op *load, const op_list *stores)
{
    const struct op *owner = load->region->owner;
    EACH(i, *stores) {
        unsigned time = nest_span(n, stores->at[i]).first;
        if (time > nest_span(n, load).first && (!owner || time <= nest_span(n, owner).last))
            return false;
    }
    return true;
}

static void log_store(struct nest *n, struct op *store)
{
    struct builder b = build_before(n->p, store);
    struct op *load = build_load(&b, store->in.at[0]->type, store->in.at[1], store->align)->def;
    struct op *undo = build_store(&b, load->out.at[0], store->in.at[1], store->align);
    load->access = undo->access = store->access;
    load->logs = undo->undoes = true;
    if (store->region->owner && ir_is_loop_body(store->region))
        nest_remark(n, store->region, "its stores are logged and undone");
}

static void consider(struct nest *n, struct object *object, const op_list *accesses,
                     const struct map *factors)
{
    op_list stores = {0};
    EACH(i, *accesses) {
        struct op *op = accesses->at[i];
        if (op->region->function != n->function || (op->code == LLVMStore && nest_is_ordered(op)))
            return;
        if (op->code == LLVMStore && op->access.plane == PLANE_PRIMAL)
            PUSH(&n->arena, stores, op);
    }
    double saved = 0, spent = 0;
    unsigned first = ~0U;
    EACH(i, *accesses) {
        const struct op *load = accesses->at[i];
        unsigned start = nest_span(n, outermost_loop(load)).first;
        if (map_get(factors, load) && stores.count && nest_span(n, LAST(stores)).first > start &&
            is_last_in_region(n, load, &stores)) {
            saved += frequency(load);
            first = MIN(first, start);
        }
    }
    EACH(i, stores)
        spent += nest_span(n, stores.at[i]).first > first ? LOG_COST * frequency(stores.at[i]) : 0;
    if (saved <= spent)
        return;
    object->logged = object->kept = true;
    EACH(i, stores)
        if (nest_span(n, stores.at[i]).first > first)
            log_store(n, stores.at[i]);
        else
            stores.at[i]->unlogged = true;
}

void add_undo_logs(struct nest *n)
{
    enum { MOST_ACCESSES = 400 };
    struct map factors = find_factors(n);
    EACH(i, n->a->t->objects.memory) {
        struct object *object = n->a->t->objects.memory.at[i];
        const op_list *accesses = map_get(&n->accesses, object);
        if (accesses && accesses->count <= MOST_ACCESSES && nest_owns(object))
            consider(n, object, accesses, &factors);
    }
}

void drop_undo_log(struct nest *n, struct object *object)
{
    op_list undoing = {0};
    WALK(op, n->function->body)
        if (op->undoes && op->access.object == object)
            PUSH(&n->arena, undoing, op);
    EACH(i, undoing)
        ir_remove(undoing.at[i]);
    object->logged = false;
}
