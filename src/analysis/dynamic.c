/* Which objects cannot do with a shadow of their own layout, and which functions have work to do.
 * A value or an object is made dynamic for a reason of its own, and then infects those that
 * exchange untyped bytes with it. */
#include "analysis/shadows.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/nesting.h"
#include "analysis/opaque.h"
#include "blas/blas.h"
#include "parallel/mpi.h"
#include "parallel/parallel.h"

struct infection {
    struct activities *a;
    VEC(struct object *) work;
    struct object *foreign; /* stands for all memory that unseen pointers may share */
    bool seeded_written;
};

static void infect(struct infection *s, struct object *object)
{
    if (!object->dynamic)
        PUSH(s->a->p->arena, s->work, object);
    object->dynamic = true;
}

static struct object *object_of(struct infection *s, struct value *value)
{
    return types_value(s->a->t, value).object;
}

static struct object *owner(struct place place)
{
    return place.object->bytes ? place.object : place_resolve(place).object;
}

static void link(struct infection *s, struct object *from, struct object *to)
{
    PUSH(s->a->p->arena, from->infects, to);
}

/* Values that have the type of their content are converted at the edge of dynamic memory. */
static void link_both(struct infection *s, struct object *from, struct object *to)
{
    if (!to->typed || llvm_is_integer(to->type))
        link(s, from, to);
    if (!from->bytes || llvm_is_integer(from->type))
        link(s, to, from);
}

static bool is_shared(const struct cell *cell)
{
    unsigned kinds = cell_active(cell);
    return kinds & (kinds - 1);
}

/* Whether the copy takes floats apart, or may find them anywhere among integers. */
static bool splits_floats(struct activities *a, const struct flow *flow)
{
    run_list runs = shadows_copy_runs(a, flow, true);
    EACH(i, runs) {
        struct run run = runs.at[i];
        struct place place = place_resolve(place_plus(flow->to, (int64_t)run.offset));
        unsigned width = kind_width(run.kinds);
        bool pure = !(cell_kinds(place_cell(place)) & (KIND_INTEGER | KIND_POINTER));
        bool fills = flow->repeats && run.length == flow->bytes;
        if ((run.length % width && !(fills && pure)) || (!pure && place.object->period % width))
            return true;
    }
    return false;
}

static void check_flow(struct infection *s, const struct flow *flow)
{
    struct object *from = owner(flow->from), *to = owner(flow->to);
    unsigned kinds = 0;
    bool shared = false;
    for (uint64_t i = 0; i < flow->bytes; i++) {
        const struct cell *source = place_cell(place_plus(flow->from, (int64_t)i));
        const struct cell *target = place_cell(place_plus(flow->to, (int64_t)i));
        kinds |= cell_active(source) & cell_active(target);
        shared |= is_shared(source) || is_shared(target);
    }
    bool copy = !from->bytes && !to->bytes;
    if (copy && shared)
        infect(s, to);
    if (!kinds)
        return;
    link_both(s, from, to);
    struct value *address = to->bytes ? NULL : written_address(flow->op);
    bool as_integer =
        (from->bytes && llvm_is_integer(from->type)) || (to->bytes && llvm_is_integer(to->type));
    if ((address && activity_is_bare(s->a, address)) || (shared && as_integer) ||
        (copy && splits_floats(s->a, flow)))
        infect(s, to);
}

/* Floats and other data take turns in the caller's shadow only if each is stored as what it is, and
 * only floats are: anything else would overwrite a seed, or leave one unconsumed. */
static void check_seeded_write(struct infection *s, const struct op *op)
{
    struct activities *a = s->a;
    struct value *address = is_memory_set(op) ? op->in.at[0] : written_address(op);
    if (!address)
        return;
    struct place place = types_pointee(a->t, address);
    if (!(place.object->reach & REACH_SEEDED))
        return;
    s->seeded_written = true;
    const struct flow *flow = map_get(&a->t->flow_of, op);
    if (!flow && (op->code != LLVMStore || llvm_is_float(op->in.at[0]->type)))
        return;
    bool integer = !flow && !(activity_carried(a, op->in.at[0]) & KIND_REAL &&
                              ir_bytes(a->p, op->in.at[0]->type) >= 8);
    unsigned rivals = KIND_POINTER | (integer ? KIND_INTEGER : 0);
    for (uint64_t i = 0; i < (flow ? flow->bytes : ir_bytes(a->p, op->in.at[0]->type)); i++) {
        struct cell *cell = place_cell(place_plus(place, (int64_t)i));
        if (cell_active(cell) & KIND_REAL && cell_kinds(cell) & rivals)
            infect(s, place.object);
    }
}

static void check_computation(struct infection *s, const struct op *op)
{
    struct activities *a = s->a;
    enum role role = role_of(a->p, op);
    if (role != ROLE_MOVE && !is_integer_arithmetic(op))
        return;
    struct value *result = op->out.at[0];
    struct form form = shadows_form_for(a, result->type, activity_kinds(a, result));
    if (form.sort == FORM_NONE)
        return;
    EACH(i, op->in)
        if (activity_kinds(a, op->in.at[i]))
            link_both(s, object_of(s, op->in.at[i]), object_of(s, result));
    if (form.sort == FORM_TANGENT && !shadows_is_bit_trick(a, op) &&
        (role != ROLE_MOVE || !shadows_moves_lanes(a, op, form)))
        infect(s, object_of(s, result));
}

static void check_shared(struct infection *s, const struct op *op)
{
    struct object *object = nesting_shared(s->a, op);
    if (!object || !cell_active(&s->a->foreign))
        return;
    s->seeded_written |= object->reach & REACH_SEEDED;
    infect(s, object);
    link(s, object, s->foreign);
}

static void spread(struct infection *s)
{
    while (s->work.count) {
        const struct object *object = POP(s->work);
        EACH(i, object->infects)
            infect(s, object->infects.at[i]);
    }
}

/* Objects that may overlap must agree on where a byte's derivative is. */
static void spread_to_aliases(struct infection *s)
{
    const struct objects *all = &s->a->t->objects;
    struct object *seeded = NEW(all->arena, struct object);
    EACH(i, all->memory) {
        struct object *object = all->memory.at[i];
        if (object->merged.object || !object->needs_shadow)
            continue;
        if (object->prefix)
            link_both(s, object, object->prefix);
        if (object->reach & REACH_SEEDED && s->seeded_written)
            link_both(s, object, seeded);
        if (activity_is_foreign(s->a, object) && cell_active(&s->a->foreign))
            link_both(s, object, s->foreign);
    }
}

static bool has_work(struct activities *a, const struct op *op)
{
    if (opaque_has_work(a, op) || map_get(&a->stops, op) || map_get(&a->distances, op) ||
        map_get(&a->file_uses, op) || mpi_communicates(op))
        return true;
    EACH(i, op->out)
        if (activity_kinds(a, op->out.at[i]))
            return true;
    if (op->code == LLVMCall && op->callee)
        return op->callee->active;
    bool writes = op->code == LLVMCall ? call_sort(op) != CALL_UNKNOWN && !op->pure
                                       : written_address(op) != NULL;
    for (unsigned i = op->code == LLVMStore; writes && i < op->in.count; i++)
        if (llvm_is_pointer(op->in.at[i]->type) && !ir_is_zero(op->in.at[i]) &&
            (types_pointee(a->t, op->in.at[i]).object->needs_shadow ||
             types_pointee(a->t, op->in.at[i]).object->dynamic))
            return true;
    return false;
}

static bool is_active(struct activities *a, const struct function *function)
{
    EACH(i, function->body->yields)
        if (activity_kinds(a, function->body->yields.at[i]))
            return true;
    WALK(op, function->body)
        if (has_work(a, op))
            return true;
    return false;
}

static void find_active_functions(struct activities *a)
{
    a->p->functions.at[0]->active = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = a->p->functions.count; i-- > 0;) {
            struct function *function = a->p->functions.at[i];
            if (!function->active && is_active(a, function))
                function->active = changed = true;
        }
    }
}

void shadows_decide(struct activities *a)
{
    struct infection s = {.a = a, .foreign = NEW(a->p->arena, struct object)};
    EACH(i, a->t->values) {
        struct object *object = a->t->values.at[i];
        unsigned kinds = 0;
        for (unsigned j = 0; object && j < object->size; j++)
            kinds |= cell_active(&object->bytes[j]);
        if (kinds && shadows_form_for(a, object->type, kinds).sort == FORM_ORIGINS)
            infect(&s, object);
    }
    EACH(i, a->t->flows)
        check_flow(&s, &a->t->flows.at[i]);
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body) {
            check_seeded_write(&s, op);
            check_computation(&s, op);
            check_shared(&s, op);
            if (blas_needs_table(a, op))
                infect(&s, blas_needs_table(a, op));
        }
    spread_to_aliases(&s);
    spread(&s);
    find_active_functions(a);
    parallel_find_threaded(a->p);
    refusals_check(a);
    find_active_functions(a); /* those that stop the program too */
}
