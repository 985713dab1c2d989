/* A kernel needs a shadow with the matrix's layout. Memory whose derivatives are in the table of
 * origins has none, so they are gathered into a dense block, and scattered from it afterwards. */
#include "blas/blas.h"

#include "blas/step.h"

enum { BLOCK_ALIGN = 64 };

static struct value *multiply(struct builder *b, struct value *x, struct value *y)
{
    return build_binary(b, LLVMMul, x, y);
}

static struct value *is_equal(struct builder *b, struct value *x, int64_t number)
{
    return build_compare(b, LLVMIntEQ, x, build_int(b, x->type, number));
}

static struct value *signed_like(struct builder *b, struct value *x, struct value *sign)
{
    struct value *zero = build_size(b, 0);
    return build_select(b, build_compare(b, LLVMIntSLT, sign, zero),
                        build_binary(b, LLVMSub, zero, x), x);
}

struct extent blas_make_dense(struct builder *b, struct value **view, unsigned width, bool packed)
{
    struct value *one = build_size(b, 1), *rows = view[VIEW_ROWS], *columns = view[VIEW_COLUMNS];
    if (packed) {
        struct value *twice = multiply(b, rows, build_binary(b, LLVMAdd, rows, one));
        return (struct extent){one, build_binary(b, LLVMLShr, twice, one), one, one, width};
    }
    struct value *down = signed_like(b, view[VIEW_DOWN], view[VIEW_DOWN]);
    struct value *right = signed_like(b, view[VIEW_RIGHT], view[VIEW_RIGHT]);
    struct value *by_rows = build_binary(
        b, LLVMOr, is_equal(b, rows, 1),
        build_binary(b, LLVMAnd, is_equal(b, right, 1), build_not(b, is_equal(b, down, 1))));
    view[VIEW_DOWN] = signed_like(b, build_select(b, by_rows, columns, one), view[VIEW_DOWN]);
    view[VIEW_RIGHT] = signed_like(b, build_select(b, by_rows, one, rows), view[VIEW_RIGHT]);
    return (struct extent){
        build_select(b, by_rows, rows, columns), build_select(b, by_rows, columns, rows),
        build_select(b, by_rows, down, right), build_select(b, by_rows, right, down), width};
}

/* An address in the same object as the pointer, of which the analyses know the same. */
static struct value *moved(struct linearizer *l, struct value *pointer, struct value *bytes)
{
    struct types *t = l->a->t;
    struct value *address = build_offset(&l->b, pointer, bytes), *mirror = mirror_of(l, pointer);
    struct object *facts = types_value(t, pointer).object;
    types_value(t, address);
    t->values.at[address->id] = facts;
    if (mirror)
        shadow_set(l, address, shadows_form_for(l->a, pointer->type, KIND_POINTER),
                   build_offset(&l->b, mirror, bytes));
    return address;
}

/* Does for one element what linearization does for a load or a store of the primal's. */
static void move_element(struct linearizer *l, LLVMTypeRef real, struct value *address,
                         struct value *slot, bool gathers)
{
    struct builder *b = &l->b;
    struct value *element = build_load(b, real, address, 1);
    struct form form = shadows_form_for(l->a, real, kind_of_type(real));
    struct cell *facts = value_cell(l->a, element, 0);
    facts->carries = facts->wanted = (unsigned char)form.kind;
    if (gathers) {
        linearize_load(l, element->def);
        build_store(b, shadow_or_default(l, element, form), slot, 1);
        return;
    }
    struct value *tangent = build_load(b, real, slot, 1);
    tangent->linear = tangent->def->linear = true;
    shadow_set(l, element, form, tangent);
    struct op *store = build_store(b, element, address, 1);
    linearize_store(l, store);
    ir_remove(store);
}

static void move_all(struct linearizer *l, const struct staged *staged, bool gathers)
{
    struct builder outside = l->b, *b = &l->b;
    struct extent e = staged->extent;
    struct value *width = build_size(b, e.width);
    *b = build_when(b, build_not(b, is_equal(b, multiply(b, e.lines, e.length), 0)));
    *b = build_at_end(b, build_loop(b, e.lines)->arm[0]);
    struct value *line = b->region->params.at[0];
    *b = build_at_end(b, build_loop(b, e.length)->arm[0]);
    struct value *i = b->region->params.at[0];
    struct value *sparse =
        build_binary(b, LLVMAdd, multiply(b, line, e.line_stride), multiply(b, i, e.stride));
    struct value *dense = build_binary(b, LLVMAdd, multiply(b, line, e.length), i);
    move_element(l, staged->real, moved(l, staged->pointer, multiply(b, sparse, width)),
                 build_offset(b, staged->block, multiply(b, dense, width)), gathers);
    *b = outside;
}

struct staged blas_gather(struct linearizer *l, const struct op *step, unsigned view,
                          struct value **in)
{
    struct builder *b = &l->b;
    struct staged staged = {.pointer = step->in.at[view], .real = step->in.at[STEP_SCALE]->type};
    bool packed = view == STEP_X && blas_constant(step, STEP_X_SHAPE) & SHAPE_PACKED;
    struct extent e = staged.extent =
        blas_make_dense(b, &in[view], ir_bytes(l->p, staged.real), packed);
    if (view == STEP_Y)
        build_stop(b,
                   build_binary(b, LLVMAnd, is_equal(b, e.stride, 0),
                                build_compare(b, LLVMIntSGT, e.length, build_size(b, 1))),
                   "BLAS writes with a stride of 0 to memory that has no shadow");
    struct value *bytes = multiply(b, multiply(b, e.lines, e.length), build_size(b, e.width));
    in[view] = staged.block = build_reserve(b, bytes, BLOCK_ALIGN);
    build_segment(b, OP_ZERO, staged.block, NULL, bytes, (struct segment){0, 1, 1, NULL});
    move_all(l, &staged, true);
    return staged;
}

void blas_scatter(struct linearizer *l, const struct staged *staged)
{
    move_all(l, staged, false);
}
