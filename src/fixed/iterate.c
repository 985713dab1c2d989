/* The loops round a step and round its reverse. runtime/fixed.c decides when they end. */
#include "fixed/fixed.h"

#include "fixed/operands.h"
#include "request/marks.h"
#include "runtime/fixed.h"

#include <stdlib.h>
#include <string.h>

/* The watch reads the shadow and changes nothing, so it is its own transpose. */
static void watch_shadow(struct linearizer *l, const struct op *call, struct value *mirror)
{
    struct builder *b = &l->b;
    struct value *address = call->in.at[WATCH_ADDRESS];
    segment_list floats = shadows_floats(l->a, types_pointee(l->a->t, address));
    EACH(i, floats) {
        struct segment part = floats.at[i];
        unsigned kind = kind_of_type(part.element);
        if (!(kind & (KIND_FLOAT | KIND_DOUBLE | KIND_X87)))
            continue;
        struct op *watch =
            build_call(b, runtime_function(l->p, "adcc_fixed_watch"),
                       VALUES(call->in.at[WATCH_CONTROL], address, mirror, call->in.at[WATCH_BYTES],
                              build_size(b, part.offset), build_size(b, part.length),
                              build_size(b, part.period), build_size(b, kind_width(kind))));
        watch->linear = watch->opaque = true;
        watch->transposed = watch->target;
    }
}

bool fixed_linearize_watch(struct linearizer *l, struct op *call)
{
    if (!ir_calls(call, FIXED_WATCH))
        return false;
    struct value *mirror = mirror_of(l, call->in.at[WATCH_ADDRESS]);
    if (l->forward)
        build_runtime(&l->b, "adcc_fixed_keep", call->in.at, WATCH_IS_STATE);
    if (mirror && !ir_is_zero(call->in.at[WATCH_IS_STATE]))
        watch_shadow(l, call, mirror);
    ir_remove(call);
    return true;
}

/* The table of origins lies on the tape, and lasts from one step to the next. */
static bool uses_table(struct program *p, struct function *step)
{
    static const char prefix[] = "adcc_table_";
    function_list functions = fixed_functions(p, step);
    EACH(i, functions)
        WALK(op, functions.at[i]->body)
            if (op->target && strncmp(llvm_name(op->target), prefix, strlen(prefix)) == 0)
                return true;
    return false;
}

static unsigned count_regions(const struct op *step)
{
    return (unsigned)strtoul(mark_of(step->callee->source, MARK_FIXED), NULL, 10);
}

static struct value *open_control(struct builder *b, const struct op *step, bool forward)
{
    struct value *bytes = build_size(b, FIXED_CONTROL_BYTES), *control;
    if (forward) {
        struct builder start = build_at_start(b->p, b->region->function->body);
        control = build_value(&start, LLVMAlloca, b->p->ptr, VALUES(bytes));
        control->def->align = 8;
    } else {
        control = build_reserve(b, bytes, 8);
    }
    build_runtime(b, "adcc_fixed_open",
                  VALUES(control, step->in.at[FIXED_REDUCTION], step->in.at[FIXED_MOST],
                         build_size(b, forward),
                         build_size(b, !ir_is_zero(step->in.at[FIXED_WHOLE]))));
    for (unsigned i = 0, at = FIXED_REGIONS; !forward && i < count_regions(step); i++, at += 2)
        build_runtime(b, "adcc_fixed_begin",
                      VALUES(build_tape(b), control, step->in.at[at], step->in.at[at + 1]));
    return control;
}

static struct value *is_true(struct builder *b, struct value *number)
{
    return build_compare(b, LLVMIntNE, number, build_zero(b, number->type));
}

/* Gives the control block. */
static struct value *iterate_forwards(struct activities *a, struct op *step)
{
    struct program *p = a->p;
    bool forward = a->request->mode == MODE_TANGENT,
         reuses = !forward && !uses_table(p, step->callee);
    struct builder b = build_before(p, step);
    fixed_guard_pointers(a, step);
    struct value *control = open_control(&b, step, forward);
    struct value *mark =
        reuses ? build_runtime(&b, "adcc_tape_mark", VALUES(build_tape(&b))) : NULL;
    struct value *deferred =
        reuses ? build_runtime(&b, "adcc_tape_mark_deferred", VALUES(build_tape(&b))) : NULL;
    struct region *body = build_loop(&b, NULL)->arm[0];
    b = build_at_end(&b, body);
    if (reuses)
        build_runtime(&b, "adcc_tape_release", VALUES(build_tape(&b), mark, deferred));
    step->in.at[FIXED_CONTROL] = control;
    step->in.at[FIXED_COUNTER] = build_runtime(&b, "adcc_fixed_counter", VALUES(control));
    ir_remove(step);
    ir_insert(step, body, NULL);
    body->yields.at[0] =
        is_true(&b, build_runtime(&b, "adcc_fixed_stepped", VALUES(control, step->out.at[0])));
    return control;
}

/* The adjoints of the step's scalar arguments add up over the passes. */
static void iterate_backwards(struct program *p, struct op *reverse, struct value *control)
{
    struct builder b = build_before(p, reverse);
    struct op *loop = build_loop(&b, NULL);
    struct region *body = loop->arm[0];
    b = build_at_end(&b, body);
    struct op *pass = build_clone(&b, reverse);
    EACH(i, pass->out) {
        struct value *sum = build_carry(&b, loop, build_zero(&b, pass->out.at[i]->type), true);
        LAST(body->yields) = build_binary(&b, LLVMFAdd, sum, pass->out.at[i]);
        /* The loop's result keeps the identity of the call's. */
        struct value *result = reverse->out.at[i];
        result->def = loop;
        result->position = sum->position;
        LAST(loop->out) = result;
    }
    body->yields.at[0] = is_true(&b, build_runtime(&b, "adcc_fixed_unsettled", VALUES(control)));
    ir_remove(reverse);
}

void fixed_points_iterate(struct activities *a)
{
    struct program *p = a->p;
    VEC(struct op *) steps = {0};
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (fixed_is_step(op) && p->functions.at[i]->active)
                PUSH(p->arena, steps, op);
    /* A step and its reverse share a frame, which is the last operand of one and the first of the
     * other. */
    struct map controls = {0};
    EACH(i, steps)
        if (!steps.at[i]->callee->forward)
            map_put(p->arena, &controls, LAST(steps.at[i]->in), iterate_forwards(a, steps.at[i]));
    EACH(i, steps)
        if (steps.at[i]->callee->forward)
            iterate_backwards(p, steps.at[i], map_get(&controls, steps.at[i]->in.at[0]));
}
