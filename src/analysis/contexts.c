/* Calling contexts. Unification would make one object of all that a function is ever given, so a
 * function gets a version for each pattern of where its arguments lead: to memory that has the
 * caller's shadow, to memory that has none, or to the request's own. Any choice of version is
 * right; a poor one only costs precision. */
#include "analysis/types.h"

#include "analysis/opaque.h"
#include "lift/lift.h"

/* The first counts the operations of all further versions together. */
enum { COPY_BUDGET = 40000, MOST_VERSIONS = 8, DEEPEST_POINTER = 4, MOST_CELLS = 2048 };

struct versions {
    uint64_t patterns[MOST_VERSIONS];
    struct function *functions[MOST_VERSIONS];
    unsigned count;
};

static uint64_t mix(uint64_t hash, uint64_t more)
{
    hash = (hash + more + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* A sum over the paths that leave the request's own memory, so 0 if none does. */
static uint64_t pattern_at(struct place place, uint64_t path, unsigned depth, unsigned *cells)
{
    place = place_resolve(place);
    const struct object *object = place.object;
    if (object->reach || object->globals.count)
        return mix(path, object->reach);
    if (!depth || object->cells.count > *cells)
        return 0;
    *cells -= object->cells.count;
    uint64_t pattern = 0;
    EACH(i, object->cells) {
        struct cell *cell = object->cells.at[i];
        if (cell_target(cell))
            pattern +=
                pattern_at(cell_class(cell)->target,
                           mix(path, (uint64_t)place_distance(place, cell)), depth - 1, cells);
    }
    return pattern;
}

static uint64_t pattern_of(struct types *t, const struct op *call)
{
    uint64_t pattern = 0;
    unsigned cells = MOST_CELLS;
    EACH(i, call->in)
        if (llvm_is_pointer(call->in.at[i]->type) && !ir_is_zero(call->in.at[i]))
            pattern +=
                pattern_at(types_pointee(t, call->in.at[i]), mix(0, i), DEEPEST_POINTER, &cells);
    return pattern;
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
    uint64_t pattern = pattern_of(t, call);
    for (unsigned i = 0; i < all->count; i++)
        if (all->patterns[i] == pattern)
            return all->functions[i];
    if (all->count == MOST_VERSIONS || (all->count && t->copied > COPY_BUDGET))
        return first;
    all->patterns[all->count] = pattern;
    all->functions[all->count] = all->count ? further_version(t, first) : first;
    return all->functions[all->count++];
}
