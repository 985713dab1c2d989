/* Two worklist passes over one graph of cells: `carries` forwards, then `wanted` backwards. Each
 * cell is visited at most once for each bit that it gains. */
#include "analysis/activity.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/nesting.h"
#include "analysis/provenance.h"
#include "parallel/mpi.h"

struct edge {
    struct cell *from, *to;
    struct edge *next_successor, *next_predecessor;
    unsigned char reads, writes;
};

void activity_edge(struct activities *a, struct cell *from, struct cell *to, unsigned reads,
                   unsigned writes)
{
    const struct edge *last = from->successors;
    if (from == to || (last && last->to == to && last->reads == reads && last->writes == writes))
        return;
    struct edge *edge = NEW(a->p->arena, struct edge);
    *edge = (struct edge){
        from, to, from->successors, to->predecessors, (unsigned char)reads, (unsigned char)writes};
    from->successors = to->predecessors = edge;
    if (from->carries || from->doubts)
        PUSH(a->p->arena, a->work, from);
}

struct cell *value_cell(struct activities *a, struct value *value, unsigned byte)
{
    struct place place = place_plus(types_value(a->t, value), byte);
    struct cell *cell = place_cell(place);
    cell->owner = place.object;
    return cell;
}

unsigned cell_active(const struct cell *cell)
{
    return cell ? cell->carries & cell->wanted : 0;
}

static struct cell join(struct activities *a, struct value *value)
{
    const struct object *object = types_value(a->t, value).object;
    struct cell all = {0};
    for (unsigned i = 0; i < object->size; i++) {
        all.carries |= object->bytes[i].carries;
        all.wanted |= (unsigned char)cell_active(&object->bytes[i]);
        all.doubts |= object->bytes[i].doubts;
    }
    return all;
}

unsigned activity_kinds(struct activities *a, struct value *value)
{
    return join(a, value).wanted;
}

unsigned activity_carried(struct activities *a, struct value *value)
{
    return join(a, value).carries;
}

unsigned activity_doubts(struct activities *a, struct value *value)
{
    return join(a, value).doubts;
}

bool activity_is_bare(struct activities *a, struct value *pointer)
{
    struct cell all = join(a, pointer);
    return all.doubts & DOUBT_BARE || !(all.carries & KIND_POINTER);
}

struct value *written_address(const struct op *op)
{
    if (op->code == LLVMStore)
        return op->in.at[1];
    return op->code == LLVMAtomicRMW || op->code == LLVMAtomicCmpXchg || is_memory_copy(op)
               ? op->in.at[0]
               : NULL;
}

void activity_seed(struct activities *a, struct cell *cell, unsigned carries, unsigned doubts)
{
    if (!(carries & ~cell->carries) && !(doubts & ~cell->doubts))
        return;
    cell->carries |= (unsigned char)carries;
    cell->doubts |= (unsigned char)doubts;
    PUSH(a->p->arena, a->work, cell);
}

void activity_seed_value(struct activities *a, struct value *value, unsigned carries,
                         unsigned doubts)
{
    for (unsigned i = 0; i < types_value(a->t, value).object->size; i++)
        activity_seed(a, value_cell(a, value, i), carries, doubts);
}

static void spread_forwards(struct activities *a)
{
    while (a->work.count) {
        const struct cell *cell = POP(a->work);
        for (const struct edge *e = cell->successors; e; e = e->next_successor) {
            unsigned read = cell->carries & e->reads;
            bool copies_pointers = e->reads & KIND_POINTER && !e->writes;
            if (read & KIND_LINEAR && !e->to->cause)
                e->to->cause = cell->cause;
            activity_seed(a, e->to, read && e->writes ? e->writes : read,
                          copies_pointers ? cell->doubts : 0);
        }
    }
}

static void want_value(struct activities *a, struct value *value, unsigned kinds);

static void give_shadow(struct activities *a, struct object *object)
{
    if (object->needs_shadow)
        return;
    object->needs_shadow = true;
    EACH(i, object->addresses)
        want_value(a, object->addresses.at[i], KIND_POINTER);
}

static void want(struct activities *a, struct cell *cell, unsigned kinds)
{
    if (!(kinds & ~cell->wanted))
        return;
    cell->wanted |= (unsigned char)kinds;
    PUSH(a->p->arena, a->work, cell);
}

static void want_value(struct activities *a, struct value *value, unsigned kinds)
{
    for (unsigned i = 0; i < types_value(a->t, value).object->size; i++)
        want(a, value_cell(a, value, i), kinds);
}

static void spread_backwards(struct activities *a)
{
    while (a->work.count) {
        const struct cell *cell = POP(a->work);
        if (cell_active(cell) && cell->owner && !cell->owner->bytes)
            give_shadow(a, cell->owner);
        for (const struct edge *e = cell->predecessors; e; e = e->next_predecessor)
            want(a, e->from,
                 e->writes ? (cell->wanted & e->writes ? e->reads : 0) : cell->wanted & e->reads);
    }
}

/* What the caller's shadow holds for a byte. */
static unsigned seeded_kinds(struct cell *cell)
{
    return cell_kinds(cell) ? cell_kinds(cell) & ~KIND_INTEGER : KIND_OPAQUE;
}

static void blame(struct object *object, unsigned cause)
{
    EACH(i, object->cells) {
        struct cell *cell = object->cells.at[i];
        if (cell->cause)
            continue;
        cell->cause = cause;
        if (cell_target(cell))
            blame(cell_target(cell), cause);
    }
}

static unsigned boundary_kinds(const struct activities *a, enum activity activity)
{
    if (activity == ACTIVITY_DUP)
        return KIND_POINTER | (a->request->mode == MODE_TANGENT ? KIND_REAL : 0);
    return activity == ACTIVITY_OUT ? KIND_REAL : 0;
}

static void seed_parameter(struct activities *a, struct value *param)
{
    enum activity activity = types_parameter(a->t, param)->activity;
    unsigned doubts = a->request->runtime_activity ? DOUBT_UNSURE : 0;
    if (activity != ACTIVITY_DUP)
        doubts = llvm_is_pointer(param->type) ? DOUBT_BARE : DOUBT_UNSURE;
    for (unsigned i = 0; i < types_value(a->t, param).object->size; i++) {
        struct cell *cell = value_cell(a, param, i);
        cell->cause = param->position + 1;
        activity_seed(a, cell, cell_kinds(cell) & boundary_kinds(a, activity), doubts);
    }
    if (activity == ACTIVITY_DUP && llvm_is_pointer(param->type))
        blame(types_pointee(a->t, param).object, param->position + 1);
}

static void seed_object(struct activities *a, struct object *object)
{
    bool seeded = object->reach & REACH_SEEDED;
    unsigned doubts = object->reach & REACH_OUTSIDE || (object->globals.count && !seeded)
                          ? DOUBT_BARE
                      : object->reach && !a->request->sums_queue ? DOUBT_UNSURE
                                                                 : 0;
    EACH(i, object->cells) {
        struct cell *cell = object->cells.at[i];
        /* A float stored over a pointer leaves a null shadow. */
        bool shared = cell_kinds(cell) & KIND_REAL && cell_kinds(cell) & KIND_POINTER;
        cell->owner = object;
        activity_seed(a, cell, seeded ? seeded_kinds(cell) : 0,
                      doubts | (shared ? DOUBT_UNSURE : 0));
    }
}

static void want_outputs(struct activities *a)
{
    EACH(i, a->t->objects.memory) {
        struct object *object = a->t->objects.memory.at[i];
        if (object->merged.object || !(object->reach & REACH_SEEDED))
            continue;
        give_shadow(a, object);
        EACH(j, object->cells)
            want(a, object->cells.at[j], seeded_kinds(object->cells.at[j]));
    }
    const value_list *results = &a->p->functions.at[0]->body->yields;
    EACH(i, *results)
        want_value(a, results->at[i], boundary_kinds(a, a->request->result));
}

static void connect_all(struct activities *a, void (*connect)(struct activities *, struct op *))
{
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body)
            connect(a, op);
}

struct activities *activity_analyze(struct types *t, const struct scratch *scratch)
{
    struct activities *a = NEW(t->p->arena, struct activities);
    *a = (struct activities){.t = t, .p = t->p, .request = t->request, .scratch = scratch};
    activity_find_exposed(a);
    activity_connect_flows(a);
    connect_all(a, activity_connect);
    connect_all(a, mpi_connect);
    connect_all(a, nesting_connect);
    connect_all(a, activity_connect_unseen);
    connect_all(a, activity_connect_serialized);
    const value_list *params = &a->p->functions.at[0]->body->params;
    EACH(i, *params)
        seed_parameter(a, params->at[i]);
    EACH(i, t->objects.memory)
        if (!t->objects.memory.at[i]->merged.object)
            seed_object(a, t->objects.memory.at[i]);
    spread_forwards(a);
    activity_connect_foreign(a);
    spread_forwards(a);
    want_outputs(a);
    mpi_want(a, want);
    spread_backwards(a);
    provenance_find_distances(a, want_value);
    spread_backwards(a);
    activity_find_file_uses(a);
    return a;
}
