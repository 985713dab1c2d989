/* Calling contexts. Unification would make one object of all that a function is ever given, so a
 * function gets a version for each pattern of where its arguments lead: to memory that has the
 * caller's shadow, to memory that has none, or to the request's own. While the budget is ample,
 * records that keep their pointers in different places are told apart too. Any choice of version is
 * right; a poor one only costs precision. */
#include "analysis/types.h"

#include "analysis/opaque.h"
#include "lift/lift.h"

/* The first counts the operations of all further versions together. */
enum { COPY_BUDGET = 40000, MOST_VERSIONS = 8, DEEPEST_POINTER = 4, MOST_CELLS = 2048 };

/* Sums of hashes: of the paths that leave the request's own memory, and of those within it. */
struct context {
    uint64_t exits, shape;
    unsigned cells; /* looked at so far */
};

struct versions {
    struct context contexts[MOST_VERSIONS];
    struct function *functions[MOST_VERSIONS];
    unsigned count;
};

static uint64_t mix(uint64_t hash, uint64_t more)
{
    hash = (hash + more + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static void explore(struct context *context, struct place place, uint64_t path, unsigned depth)
{
    place = place_resolve(place);
    const struct object *object = place.object;
    if (object->reach || object->globals.count) {
        context->exits += mix(path, object->reach);
        return;
    }
    if (!depth || context->cells + object->cells.count > MOST_CELLS)
        return;
    context->cells += object->cells.count;
    EACH(i, object->cells) {
        struct cell *cell = object->cells.at[i];
        if (!cell_target(cell))
            continue;
        uint64_t onwards = mix(path, (uint64_t)place_distance(place, cell));
        context->shape += onwards;
        explore(context, cell_class(cell)->target, onwards, depth - 1);
    }
}

static struct context context_of(struct types *t, const struct op *call)
{
    struct context context = {0};
    EACH(i, call->in)
        if (llvm_is_pointer(call->in.at[i]->type) && !ir_is_zero(call->in.at[i]))
            explore(&context, types_pointee(t, call->in.at[i]), mix(0, i), DEEPEST_POINTER);
    return context;
}

static struct function *find_version(const struct types *t, const struct versions *all,
                                     struct context context)
{
    bool ample = 2 * all->count < MOST_VERSIONS && 2 * t->copied < COPY_BUDGET;
    struct function *similar = NULL;
    for (unsigned i = 0; i < all->count; i++) {
        if (all->contexts[i].exits != context.exits)
            continue;
        if (all->contexts[i].shape == context.shape)
            return all->functions[i];
        similar = all->functions[i];
    }
    return ample ? NULL : similar;
}

static struct function *further_version(struct types *t, const struct function *first)
{
    struct function *version = lift_again(t->p, first);
    WALK(op, version->body)
        t->copied++;
    return version;
}

struct function *types_version(struct types *t, const struct op *call)
{
    bool constant = op_is_constant(call) || call_enters_inactive(call);
    struct function *first =
        constant ? lift_constant(t->p, call->target) : lift(t->p, call->target);
    if (!first)
        return NULL;
    struct versions *all = map_get(&t->versions, first);
    if (!all)
        map_put(t->p->arena, &t->versions, first, all = NEW(t->p->arena, struct versions));
    struct context context = context_of(t, call);
    struct function *found = find_version(t, all, context);
    if (found)
        return found;
    if (all->count == MOST_VERSIONS || (all->count && t->copied > COPY_BUDGET))
        return first;
    all->contexts[all->count] = context;
    all->functions[all->count] = all->count ? further_version(t, first) : first;
    return all->functions[all->count++];
}
