/* A view makes floats of the cells that it covers. Activity flows from all of X's to all of Y's. */
#include "blas/blas.h"

#include "analysis/opaque.h"
#include "blas/step.h"
#include "request/marks.h"

#include <assert.h>
#include <stdlib.h>

/* A longer view, or one of unknown size, folds its object. */
enum { SHORT_VIEW = 2048 };

bool blas_is_step(const struct op *op)
{
    return op->code == LLVMCall && op->target && mark_of(op->target, MARK_STEP);
}

int64_t blas_constant(const struct op *step, unsigned operand)
{
    int64_t value = 0;
    bool known = ir_integer(step->in.at[operand], &value);
    assert(known);
    return value;
}

static unsigned kind_of(const struct op *step)
{
    return kind_of_type(step->in.at[STEP_SCALE]->type);
}

/* 0 if the view is not known to be short. */
static uint64_t short_bytes(const struct op *step, unsigned view)
{
    int64_t n[VIEW_OPERANDS];
    for (unsigned i = VIEW_ROWS; i <= VIEW_RIGHT; i++)
        if (!ir_integer(step->in.at[view + i], &n[i]) || llabs(n[i]) > SHORT_VIEW)
            return 0;
    int64_t count = 1 + MAX(0, n[VIEW_ROWS] - 1) * llabs(n[VIEW_DOWN]) +
                    MAX(0, n[VIEW_COLUMNS] - 1) * llabs(n[VIEW_RIGHT]);
    uint64_t bytes = (uint64_t)count * kind_width(kind_of(step));
    bool packed = n[VIEW_ROWS] > 1 && n[VIEW_COLUMNS] > 1 && !(n[VIEW_DOWN] && n[VIEW_RIGHT]);
    return bytes > SHORT_VIEW || packed ? 0 : bytes;
}

static uint64_t covered_bytes(const struct op *step, unsigned view)
{
    if (ir_is_zero(step->in.at[view]))
        return 0;
    return short_bytes(step, view) ? short_bytes(step, view) : kind_width(kind_of(step));
}

static struct cell *cell_of(struct activities *a, const struct op *step, unsigned view, uint64_t i)
{
    return place_cell(place_plus(types_pointee(a->t, step->in.at[view]), (int64_t)i));
}

/* In an inactive function, whatever a routine writes is a constant. */
static void make_clearing(struct program *p, struct op *step)
{
    struct builder b = build_before(p, step);
    step->in.at[STEP_ACTION] = build_int(&b, step->in.at[STEP_ACTION]->type, ACTION_SCALE);
    static const unsigned cleared[] = {STEP_SCALE, STEP_M, STEP_X};
    for (size_t i = 0; i < COUNT(cleared); i++)
        step->in.at[cleared[i]] = build_zero(&b, step->in.at[cleared[i]]->type);
}

void blas_constrain(struct types *t, struct op *step)
{
    if (op_is_constant(step) && !blas_constant(step, STEP_ON_VALUES))
        make_clearing(t->p, step);
    for (unsigned view = STEP_Y; view <= STEP_X; view += VIEW_OPERANDS) {
        if (ir_is_zero(step->in.at[view]))
            continue;
        struct place place = types_pointee(t, step->in.at[view]);
        bool pivots = view == STEP_M && blas_constant(step, STEP_ACTION) == ACTION_PERMUTE;
        if (pivots || !short_bytes(step, view))
            objects_fold(&t->objects, place, pivots ? sizeof(int32_t) : kind_width(kind_of(step)),
                         true);
        objects_mark(&t->objects, place, pivots ? sizeof(int32_t) : covered_bytes(step, view),
                     pivots ? KIND_INTEGER : kind_of(step));
    }
}

void blas_connect(struct activities *a, struct op *step)
{
    if (blas_constant(step, STEP_ON_VALUES))
        return;
    enum action action = (enum action)blas_constant(step, STEP_ACTION);
    bool mixes = action == ACTION_MULTIPLY || action == ACTION_SOLVE || action == ACTION_PERMUTE;
    unsigned from = mixes ? STEP_Y : STEP_X;
    struct cell *hub = NEW(a->p->arena, struct cell);
    for (uint64_t i = 0; i < covered_bytes(step, from); i++)
        activity_edge(a, cell_of(a, step, from, i), hub, kind_of(step), 0);
    for (uint64_t i = 0; i < covered_bytes(step, STEP_Y); i++)
        activity_edge(a, hub, cell_of(a, step, STEP_Y, i), kind_of(step), 0);
}

struct cell blas_facts(struct activities *a, const struct op *step, unsigned view)
{
    struct cell all = {0};
    for (uint64_t i = 0; i < covered_bytes(step, view); i++) {
        const struct cell *cell = cell_of(a, step, view, i);
        all.carries |= (unsigned char)(cell->carries & kind_of(step));
        all.wanted |= (unsigned char)(cell_active(cell) & kind_of(step));
    }
    return all;
}

static bool writes_bare(struct activities *a, const struct op *op)
{
    return blas_is_step(op) && blas_facts(a, op, STEP_X).carries &&
           !blas_constant(op, STEP_ON_VALUES) && activity_is_bare(a, op->in.at[STEP_Y]);
}

unsigned blas_connect_foreign(struct activities *a)
{
    unsigned stored = 0;
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body) {
            uint64_t bytes = writes_bare(a, op) ? covered_bytes(op, STEP_Y) : 0;
            stored |= bytes ? kind_of(op) : 0;
            for (uint64_t j = 0; j < bytes; j++)
                activity_edge(a, cell_of(a, op, STEP_Y, j), &a->foreign, KIND_ALL, 0);
        }
    return stored;
}

struct object *blas_needs_table(struct activities *a, const struct op *op)
{
    return writes_bare(a, op) && blas_facts(a, op, STEP_Y).wanted
               ? types_pointee(a->t, op->in.at[STEP_Y]).object
               : NULL;
}
