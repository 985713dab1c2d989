/* The walk over each function, and the shadows that cross the edges of regions and calls. */
#include "linearize/linearizer.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "ir/simplify.h"
#include "linearize/opaque.h"
#include "parallel/mpi.h"
#include "prepare/rewrite.h"
#include "spaces/device.h"

/* A shadow that a function takes or yields. */
struct slot {
    unsigned position; /* of its primal */
    struct form form;
};

typedef VEC(struct slot) slot_list;

struct signature {
    slot_list params, results;
};

struct walker {
    struct linearizer l;
    struct signature *signatures; /* by function */
    unsigned primal_ops;
};

static void linearize_region(struct walker *w, struct region *region);

static bool is_linear(struct form form)
{
    return form.sort == FORM_TANGENT;
}

static struct value *shadow_at_end(struct linearizer *l, struct region *region, struct value *value,
                                   struct form form)
{
    l->b = build_at_end(&l->b, region);
    if (is_linear(form) && region->owner && value->constant && LLVMIsPoison(value->constant))
        return build_poison(&l->b, form.type);
    return shadow_or_default(l, value, form);
}

static void linearize_if(struct walker *w, struct op *op)
{
    struct linearizer *l = &w->l;
    linearize_region(w, op->arm[0]);
    linearize_region(w, op->arm[1]);
    for (unsigned i = 0, count = op->out.count; i < count; i++) {
        struct form form = shadows_form(l->a, op->out.at[i]);
        if (form.sort == FORM_NONE)
            continue;
        struct value *x = shadow_at_end(l, op->arm[0], op->arm[0]->yields.at[i], form);
        struct value *y = shadow_at_end(l, op->arm[1], op->arm[1]->yields.at[i], form);
        if (!is_linear(form) || x->linear || y->linear)
            shadow_set(l, op->out.at[i], form, build_merge(&l->b, op, x, y));
    }
}

/* The current and the last state of a carried value may have different forms. */
static void linearize_loop(struct walker *w, struct op *op)
{
    struct linearizer *l = &w->l;
    struct region *body = op->arm[0];
    unsigned count = op->in.count;
    slot_list slots = {0};
    for (unsigned i = 1; i < count; i++) {
        struct form now = shadows_form(l->a, body->params.at[i]),
                    last = shadows_form(l->a, op->out.at[i]);
        if (now.sort != FORM_NONE) {
            struct value *first = shadow_or_default(l, op->in.at[i], now);
            shadow_set(l, body->params.at[i], now, build_carry(&l->b, op, first, is_linear(now)));
            PUSH(l->p->arena, slots, (struct slot){i, now});
        }
        if (last.sort != FORM_NONE && (last.sort != now.sort || last.type != now.type)) {
            build_carry(&l->b, op, build_zero(&l->b, last.type), is_linear(last));
            PUSH(l->p->arena, slots, (struct slot){i, last});
        }
        if (last.sort != FORM_NONE)
            shadow_set(l, op->out.at[i], last, LAST(op->out));
    }
    linearize_region(w, body);
    EACH(i, slots)
        body->yields.at[count + i] =
            shadow_at_end(l, body, body->yields.at[slots.at[i].position], slots.at[i].form);
}

static void linearize_lifted(struct walker *w, struct op *call)
{
    struct linearizer *l = &w->l;
    const struct signature *signature = &w->signatures[call->callee->id];
    EACH(i, signature->params) {
        struct slot slot = signature->params.at[i];
        PUSH(l->p->arena, call->in, shadow_or_default(l, call->in.at[slot.position], slot.form));
    }
    unsigned first = call->out.count;
    EACH(i, signature->results)
        ir_result(l->p, call, signature->results.at[i].form.type,
                  is_linear(signature->results.at[i].form));
    call->linear = true;
    l->b = build_after(l->p, call);
    /* A call that has thrown has no results to convert. */
    EACH(i, signature->results) {
        struct slot slot = signature->results.at[i];
        struct value *shadow = call->out.at[first + i];
        if (call->catches && slot.form.sort == FORM_ORIGINS)
            shadow = build_select(&l->b, call->out.at[first - 3], build_zero(&l->b, shadow->type),
                                  shadow);
        shadow_set(l, call->out.at[slot.position], slot.form, shadow);
    }
}

static void linearize_call(struct walker *w, struct op *call)
{
    struct linearizer *l = &w->l;
    if (linearize_opaque(l, call))
        return;
    enum call_sort sort = call_sort(call);
    if (sort == CALL_LIFTED && call->callee->active)
        linearize_lifted(w, call);
    else if (sort == CALL_COPY)
        linearize_copy(l, call);
    else if (sort == CALL_SET)
        linearize_overwrite(l, call->in.at[0], call->in.at[2]);
    l->b = build_after(l->p, call);
    if (mpi_communicates(call))
        mpi_linearize(l, call);
    else if (sort == CALL_MODELLED)
        linearize_modelled(l, call);
}

/* What a memory resource hands out is memory from outside, which the table follows. */
static struct value *must_stop(struct linearizer *l, const struct op *op)
{
    if (op->code != LLVMCall || op->pure || op->callee || !rewrite_found_resources(l->p->module))
        return build_int(&l->b, l->p->i1, 1);
    struct value *function = op->target ? ir_constant(l->p, op->target) : LAST(op->in);
    return build_runtime(&l->b, "adcc_is_foreign_to_resources", VALUES(function));
}

static void linearize_op(struct walker *w, struct op *op)
{
    struct linearizer *l = &w->l;
    const char *stop = map_get(&l->a->stops, op);
    bool gives_value = op->code == LLVMLoad || op->code == LLVMAlloca || ir_is_pure(op);
    l->b = gives_value ? build_after(l->p, op) : build_before(l->p, op);
    if (stop)
        build_stop(&l->b, must_stop(l, op),
                   arena_printf(l->p->arena, "%s: %s", diag_place(l->p->arena, op->source), stop));
    else if (op->code == OP_IF)
        linearize_if(w, op);
    else if (op->code == OP_LOOP)
        linearize_loop(w, op);
    else if (op->code == LLVMLoad)
        linearize_load(l, op);
    else if (op->code == LLVMStore)
        linearize_store(l, op);
    else if (op->code == LLVMAtomicRMW || op->code == LLVMAtomicCmpXchg)
        linearize_atomic(l, op);
    else if (op->code == LLVMAlloca)
        linearize_alloca(l, op);
    else if (gives_value && op->out.count == 1)
        linearize_computation(l, op);
    else if (op->code == LLVMCall)
        linearize_call(w, op);
}

static void linearize_region(struct walker *w, struct region *region)
{
    VEC(struct op *) primal = {0};
    EACH_OP(op, region)
        if (op->id < w->primal_ops)
            PUSH(w->l.p->arena, primal, op);
    EACH(i, primal)
        linearize_op(w, primal.at[i]);
}

/* The caller sees the shadow of a leaf only in the form that its type gives it. */
static struct form form_at_edge(struct linearizer *l, struct value *value, const struct function *f,
                                enum activity activity)
{
    if (f->id)
        return shadows_form(l->a, value);
    unsigned kinds = activity == ACTIVITY_CONST ? 0 : activity_kinds(l->a, value);
    if (!llvm_is_integer(value->type))
        kinds &= kind_of_type(value->type);
    struct form form = shadows_form_for(l->a, value->type, kinds);
    return form.sort == FORM_ORIGINS ? shadows_form_for(l->a, value->type, 0) : form;
}

static struct signature find_signature(struct linearizer *l, const struct function *f)
{
    struct signature signature = {0};
    const struct region *body = f->body;
    for (int linear = 0; linear < 2; linear++) {
        EACH(i, body->params) {
            struct value *param = body->params.at[i];
            struct form form =
                form_at_edge(l, param, f, f->id ? 0 : types_parameter(l->a->t, param)->activity);
            if (form.sort != FORM_NONE && is_linear(form) == linear)
                PUSH(l->p->arena, signature.params, (struct slot){i, form});
        }
        EACH(i, body->yields) {
            struct form form = form_at_edge(l, body->yields.at[i], f, l->a->request->result);
            if (form.sort != FORM_NONE && is_linear(form) == linear)
                PUSH(l->p->arena, signature.results, (struct slot){i, form});
        }
    }
    return signature;
}

static void linearize_function(struct walker *w, struct function *f)
{
    struct linearizer *l = &w->l;
    const struct signature *signature = &w->signatures[f->id];
    l->b = build_at_start(l->p, f->body);
    EACH(i, signature->params) {
        struct slot slot = signature->params.at[i];
        shadow_set(l, f->body->params.at[slot.position], slot.form,
                   ir_param(l->p, f->body, slot.form.type, is_linear(slot.form)));
    }
    linearize_region(w, f->body);
    EACH(i, signature->results) {
        struct slot slot = signature->results.at[i];
        PUSH(l->p->arena, f->body->yields,
             shadow_at_end(l, f->body, f->body->yields.at[slot.position], slot.form));
        f->linear_yields += is_linear(slot.form);
    }
}

/* A global's own shadow starts each sweep as zero. */
static void clear_globals(struct linearizer *l)
{
    struct builder start = build_at_start(l->p, l->p->functions.at[0]->body);
    struct builder end = build_at_end(&start, start.region);
    EACH(i, l->globals) {
        struct value *shadow = ir_constant(l->p, l->globals.at[i]);
        struct value *bytes = build_size(
            &start, LLVMABISizeOfType(l->p->layout, LLVMGlobalGetValueType(shadow->constant)));
        build_segment(&start, OP_ZERO, shadow, NULL, bytes, (struct segment){0, 1, 1, NULL});
        if (l->a->request->replays)
            build_segment(&start, OP_ZERO, shadow, NULL, bytes,
                          (struct segment){0, 1, 1, l->p->i8});
        if (!l->forward)
            build_segment(&end, OP_ZERO, shadow, NULL, bytes, (struct segment){0, 1, 1, l->p->i8});
    }
    if (l->uses_table)
        build_runtime(&end, "adcc_table_commit",
                      VALUES(build_tape(&end), build_size(&end, l->forward)));
}

static struct port *ports_of(struct program *p, slot_list slots, unsigned primal_count)
{
    struct port *ports = NEW_ARRAY(p->arena, struct port, primal_count);
    EACH(i, slots)
        ports[slots.at[i].position] = (struct port){slots.at[i].form.sort, primal_count + i};
    return ports;
}

struct boundary linearize(struct activities *a)
{
    struct program *p = a->p;
    struct walker w = {.l = {.a = a, .p = p, .forward = a->request->mode == MODE_TANGENT}};
    const struct region *entry = p->functions.at[0]->body;
    w.primal_ops = p->op_count;
    w.signatures = NEW_ARRAY(p->arena, struct signature, p->functions.count);
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            w.signatures[i] = find_signature(&w.l, p->functions.at[i]);
    struct boundary boundary = {
        .parameters = ports_of(p, w.signatures[0].params, entry->params.count),
        .results = ports_of(p, w.signatures[0].results, entry->yields.count)};
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            linearize_function(&w, p->functions.at[i]);
    if (!device_is_target(p->module))
        clear_globals(&w.l);
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            ir_simplify(p, p->functions.at[i]);
    boundary.uses_table = w.l.uses_table;
    boundary.globals = w.l.globals;
    return boundary;
}
