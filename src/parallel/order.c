/* The points at which threads wait for each other. If one thread's event comes before a release and
 * another's after the matching acquire, their numbers say so, whatever lies between. */
#include "parallel/parallel.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "support/names.h"

#include <string.h>

enum {
    BINDS = 1 << 0, /* to the team of the region around it */
    BARRIER = 1 << 1,
    ACQUIRES = 1 << 2,
    RELEASES = 1 << 3,
    LOCKS = 1 << 4, /* the lock of atomic accesses is taken before it */
    UNLOCKS = 1 << 5,
    MARKER = 1 << 6,
};

static const struct point {
    const char *names;
    unsigned traits;
} points[] = {
    {"__kmpc_barrier", BINDS | BARRIER},
    {"__kmpc_for_static_init_* __kmpc_dispatch_init_* __kmpc_single __kmpc_master __kmpc_masked",
     BINDS},
    {"__kmpc_critical __kmpc_critical_with_hint __kmpc_ordered omp_set_*lock* omp_test_*lock*",
     ACQUIRES},
    {"__kmpc_end_critical __kmpc_end_ordered omp_unset_*lock*", RELEASES},
    {"__kmpc_flush pthread_*lock mtx_*lock __cxa_guard_*", ACQUIRES | RELEASES},
    {"adcc_atomic_begin", MARKER | LOCKS | ACQUIRES},
    {"adcc_atomic_end", MARKER | UNLOCKS | RELEASES},
};

struct synchronizer {
    struct activities *a;
    struct program *p;
    const struct names *points;
    struct map serial; /* the functions that run outside any region */
};

/* A relaxed update whose result is unused neither tells nor learns anything. */
static unsigned access_traits(const struct op *op)
{
    if (!op->verbatim || !LLVMIsAtomic(op->source))
        return 0;
    if (op->code == LLVMAtomicRMW && !LLVMGetFirstUse(op->source) &&
        LLVMGetOrdering(op->source) == LLVMAtomicOrderingMonotonic)
        return 0;
    return ACQUIRES | RELEASES | (op->code == LLVMFence ? 0 : LOCKS | UNLOCKS);
}

/* Code that is out of sight may synchronise. */
static unsigned call_traits(const struct synchronizer *s, const struct op *call)
{
    const struct point *point =
        call->target ? names_find(s->points, llvm_name(call->target)) : NULL;
    if (point && !call->callee)
        return point->traits;
    bool unseen = call_sort(call) == CALL_UNKNOWN || call_sort(call) == CALL_INDIRECT;
    return unseen && call->verbatim && call_may_write(call) &&
                   !llvm_attribute(call->source, LLVMAttributeFunctionIndex, "nosync")
               ? ACQUIRES | RELEASES
               : 0;
}

static unsigned traits_of(const struct synchronizer *s, const struct op *op)
{
    unsigned traits = op->code == LLVMCall ? call_traits(s, op) : access_traits(op);
    if (!op->region->function->threaded)
        traits &= traits & MARKER ? MARKER | LOCKS | UNLOCKS : BINDS;
    return s->a->request->mode == MODE_TANGENT ? traits & (MARKER | LOCKS | UNLOCKS) : traits;
}

static void record(struct builder *b, const char *forward, const char *reverse)
{
    struct value *result = build_runtime(b, forward, VALUES(build_tape(b)));
    if (reverse)
        build_undo(b, reverse, VALUES(result));
}

/* A marker's events lie on its locked side. */
static void synchronize(struct program *p, struct op *op, unsigned traits)
{
    struct builder before = build_before(p, op), after = build_after(p, op);
    if (traits & BINDS)
        record(&before, "adcc_team_attend", traits & BARRIER ? "adcc_team_barrier" : NULL);
    if (traits & LOCKS)
        build_runtime(&before, "adcc_team_begin_atomic", NULL, 0);
    if (traits & RELEASES)
        record(&before, "adcc_team_event", "adcc_team_undo_event");
    if (traits & ACQUIRES)
        record(&after, "adcc_team_event", "adcc_team_undo_event");
    if (traits & UNLOCKS)
        build_runtime(&after, "adcc_team_end_atomic", NULL, 0);
    if (traits & MARKER)
        ir_remove(op);
}

static void mark_serial(struct synchronizer *s, const struct function *function)
{
    if (!map_add(s->p->arena, &s->serial, function))
        return;
    WALK(op, function->body)
        if (op->callee && !op->forks)
            mark_serial(s, op->callee);
}

/* Such a function cannot be left to its original, even if nothing in it is active. */
static bool takes_part(const struct synchronizer *s, const struct function *function)
{
    bool runs = function->threaded || map_get(&s->serial, function);
    WALK(op, function->body)
        if ((op->callee && op->callee->active) || (runs && traits_of(s, op)))
            return true;
    return false;
}

static void activate(struct synchronizer *s)
{
    for (bool changed = true; changed;) {
        changed = false;
        parallel_find_threaded(s->p);
        for (unsigned i = s->p->functions.count; i-- > 0;)
            if (!s->p->functions.at[i]->active && takes_part(s, s->p->functions.at[i]))
                s->p->functions.at[i]->active = changed = true;
    }
}

void parallel_synchronize(struct activities *a)
{
    struct program *p = a->p;
    struct synchronizer s = {a, p, NAMES_INDEX(p->arena, points), {0}};
    mark_serial(&s, p->functions.at[0]);
    activate(&s);
    VEC(struct op *) found = {0};
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body) {
            if (p->functions.at[i]->active && traits_of(&s, op))
                PUSH(p->arena, found, op);
            for (unsigned j = 0; op->forks && op->callee && j < 2; j++)
                types_pointee(a->t, op->callee->body->params.at[j]).object->transient = true;
        }
    EACH(i, found)
        synchronize(p, found.at[i], traits_of(&s, found.at[i]));
}

void parallel_share_table(struct program *p)
{
    static const char prefix[] = "adcc_table_";
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body) {
            if (!p->functions.at[i]->threaded || op->verbatim || !op->target ||
                strncmp(llvm_name(op->target), prefix, strlen(prefix)) != 0)
                continue;
            struct builder before = build_before(p, op), after = build_after(p, op);
            build_runtime(&before, "adcc_team_borrow_table", VALUES(build_tape(&before)));
            build_runtime(&after, "adcc_team_return_table", VALUES(build_tape(&after)));
        }
}
