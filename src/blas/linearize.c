/* A step becomes a linear call of a kernel on the shadows of Y and X. */
#include "blas/blas.h"

#include "blas/step.h"
#include "linearize/opaque.h"

static struct value *is_equal(struct builder *b, struct value *x, int64_t number)
{
    return build_compare(b, LLVMIntEQ, x, build_int(b, x->type, number));
}

/* Null on a run on which the pointer has none. */
static struct value *shadow_of(struct linearizer *l, const struct op *step, unsigned view)
{
    struct value *pointer = step->in.at[view], *null = build_zero(&l->b, pointer->type);
    struct value *mirror = blas_facts(l->a, step, view).wanted ? mirror_of(l, pointer) : NULL;
    return mirror ? build_select(&l->b, has_shadow(l, pointer), mirror, null) : null;
}

static void stop_if_lost(struct linearizer *l, const struct op *step, struct value **in)
{
    struct builder *b = &l->b;
    if (!activity_doubts(l->a, step->in.at[STEP_Y]) || l->a->request->runtime_activity ||
        ir_is_zero(in[STEP_X]))
        return;
    struct value *null = build_zero(b, l->p->ptr);
    struct value *lost = build_binary(b, LLVMAnd, build_compare(b, LLVMIntEQ, in[STEP_Y], null),
                                      build_compare(b, LLVMIntNE, in[STEP_X], null));
    struct value *empty =
        is_equal(b, build_binary(b, LLVMMul, in[STEP_Y + VIEW_ROWS], in[STEP_Y + VIEW_COLUMNS]), 0);
    build_stop(b, build_binary(b, LLVMAnd, lost, build_not(b, empty)),
               arena_printf(l->p->arena, "%s: BLAS writes active data to memory with no shadow",
                            diag_place(l->p->arena, b->source)));
}

static struct value *is_negative(struct builder *b, struct value *x)
{
    return build_compare(b, LLVMIntSLT, x, build_size(b, 0));
}

static struct value *signed_like(struct builder *b, struct value *x, struct value *sign)
{
    return build_select(b, is_negative(b, sign), build_binary(b, LLVMSub, build_size(b, 0), x), x);
}

/* The copy keeps the order that the elements have in memory. */
static void keep_matrix(struct linearizer *l, struct value **m, unsigned width, bool packed)
{
    struct builder *b = &l->b;
    struct value *one = build_size(b, 1), *rows = m[VIEW_ROWS], *columns = m[VIEW_COLUMNS];
    if (packed) {
        struct value *twice = build_binary(b, LLVMMul, rows, build_binary(b, LLVMAdd, rows, one));
        struct value *count = build_binary(b, LLVMLShr, twice, one);
        m[VIEW_AT] =
            linearize_snapshot(l, m[VIEW_AT], (struct extent){one, count, one, one, width});
        return;
    }
    struct value *down = signed_like(b, m[VIEW_DOWN], m[VIEW_DOWN]);
    struct value *right = signed_like(b, m[VIEW_RIGHT], m[VIEW_RIGHT]);
    struct value *by_rows = build_binary(
        b, LLVMOr, is_equal(b, rows, 1),
        build_binary(b, LLVMAnd, is_equal(b, right, 1), build_not(b, is_equal(b, down, 1))));
    struct extent extent = {
        build_select(b, by_rows, rows, columns), build_select(b, by_rows, columns, rows),
        build_select(b, by_rows, down, right), build_select(b, by_rows, right, down), width};
    struct value *copy = linearize_snapshot(l, m[VIEW_AT], extent);
    struct value *in_place = build_compare(b, LLVMIntEQ, copy, m[VIEW_AT]);
    m[VIEW_AT] = copy;
    m[VIEW_DOWN] =
        build_select(b, in_place, m[VIEW_DOWN],
                     signed_like(b, build_select(b, by_rows, columns, one), m[VIEW_DOWN]));
    m[VIEW_RIGHT] =
        build_select(b, in_place, m[VIEW_RIGHT],
                     signed_like(b, build_select(b, by_rows, one, rows), m[VIEW_RIGHT]));
}

static unsigned width_of_m(const struct linearizer *l, const struct op *step)
{
    if (blas_constant(step, STEP_ACTION) != ACTION_PERMUTE)
        return ir_bytes(l->p, step->in.at[STEP_SCALE]->type);
    return blas_constant(step, STEP_M_SHAPE) & SHAPE_WIDE ? sizeof(int64_t) : sizeof(int32_t);
}

static void add_linear_call(struct linearizer *l, const struct op *step)
{
    enum action action = (enum action)blas_constant(step, STEP_ACTION);
    bool adds = action == ACTION_ADD || action == ACTION_PRODUCT || action == ACTION_MULTIPLE;
    struct value *in[STEP_ACTION];
    for (unsigned i = 0; i < STEP_ACTION; i++)
        in[i] = i == STEP_Y || i == STEP_X ? shadow_of(l, step, i) : step->in.at[i];
    if (ir_is_zero(in[STEP_Y]) || (adds && ir_is_zero(in[STEP_X])))
        return;
    stop_if_lost(l, step, in);
    if (!l->forward && !ir_is_zero(in[STEP_M]))
        keep_matrix(l, &in[STEP_M], width_of_m(l, step),
                    blas_constant(step, STEP_M_SHAPE) & SHAPE_PACKED);
    struct op *call = build_call(&l->b, blas_kernel(l, step, false), in, STEP_ACTION);
    call->linear = call->opaque = true;
    call->transposed = l->forward ? NULL : blas_kernel(l, step, true);
}

void blas_linearize(struct linearizer *l, struct op *step)
{
    if (blas_constant(step, STEP_ON_VALUES))
        build_call(&l->b, blas_kernel(l, step, false), step->in.at, STEP_ACTION);
    else
        add_linear_call(l, step);
    ir_remove(step);
}
