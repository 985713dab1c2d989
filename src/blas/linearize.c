/* A step becomes a linear call of a kernel on the shadows of Y and X. */
#include "blas/blas.h"

#include "blas/step.h"
#include "linearize/opaque.h"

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
    struct value *empty = build_compare(
        b, LLVMIntEQ, build_binary(b, LLVMMul, in[STEP_Y + VIEW_ROWS], in[STEP_Y + VIEW_COLUMNS]),
        build_size(b, 0));
    build_stop(b, build_binary(b, LLVMAnd, lost, build_not(b, empty)),
               arena_printf(l->p->arena, "%s: BLAS writes active data to memory with no shadow",
                            diag_place(l->p->arena, b->source)));
}

static void keep_matrix(struct linearizer *l, struct value **m, unsigned width, bool packed)
{
    struct builder *b = &l->b;
    struct value *original = m[VIEW_AT], *down = m[VIEW_DOWN], *right = m[VIEW_RIGHT];
    m[VIEW_AT] = linearize_snapshot(l, original, blas_make_dense(b, m, width, packed));
    struct value *in_place = build_compare(b, LLVMIntEQ, m[VIEW_AT], original);
    m[VIEW_DOWN] = build_select(b, in_place, down, m[VIEW_DOWN]);
    m[VIEW_RIGHT] = build_select(b, in_place, right, m[VIEW_RIGHT]);
}

static unsigned width_of_m(const struct linearizer *l, const struct op *step)
{
    if (blas_constant(step, STEP_ACTION) != ACTION_PERMUTE)
        return ir_bytes(l->p, step->in.at[STEP_SCALE]->type);
    return blas_constant(step, STEP_M_SHAPE) & SHAPE_WIDE ? sizeof(int64_t) : sizeof(int32_t);
}

static bool is_dynamic(struct linearizer *l, const struct op *step, unsigned view)
{
    return blas_facts(l->a, step, view).wanted &&
           types_pointee(l->a->t, step->in.at[view]).object->dynamic;
}

static bool has_derivative(struct linearizer *l, const struct op *step, unsigned view)
{
    return blas_facts(l->a, step, view).wanted &&
           (is_dynamic(l, step, view) || mirror_of(l, step->in.at[view]));
}

static void add_linear_call(struct linearizer *l, const struct op *step)
{
    enum action action = (enum action)blas_constant(step, STEP_ACTION);
    bool adds = action == ACTION_ADD || action == ACTION_PRODUCT || action == ACTION_MULTIPLE;
    if (!has_derivative(l, step, STEP_Y) || (adds && !has_derivative(l, step, STEP_X)))
        return;
    struct value *in[STEP_ACTION];
    for (unsigned i = 0; i < STEP_ACTION; i++)
        in[i] = i == STEP_Y || i == STEP_X ? shadow_of(l, step, i) : step->in.at[i];
    struct staged y = {0};
    if (is_dynamic(l, step, STEP_X))
        blas_gather(l, step, STEP_X, in);
    if (is_dynamic(l, step, STEP_Y))
        y = blas_gather(l, step, STEP_Y, in);
    else
        stop_if_lost(l, step, in);
    if (!l->forward && !ir_is_zero(in[STEP_M]))
        keep_matrix(l, &in[STEP_M], width_of_m(l, step),
                    blas_constant(step, STEP_M_SHAPE) & SHAPE_PACKED);
    struct op *call = build_call(&l->b, blas_kernel(l, step, false), in, STEP_ACTION);
    call->linear = call->opaque = true;
    call->transposed = l->forward ? NULL : blas_kernel(l, step, true);
    if (y.block)
        blas_scatter(l, &y);
}

void blas_linearize(struct linearizer *l, struct op *step)
{
    if (blas_constant(step, STEP_ON_VALUES))
        build_call(&l->b, blas_kernel(l, step, false), step->in.at, STEP_ACTION);
    else
        add_linear_call(l, step);
    ir_remove(step);
}
