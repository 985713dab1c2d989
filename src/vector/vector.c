/* The walk that widens each operation in place, and what has no vector form at all. */
#include "vector/widener.h"

#include "analysis/calls.h"
#include "ir/simplify.h"

#include <string.h>

/* Above any address. */
enum { LANE_KEY_SHIFT = 48 };

static const char lanes_disagree[] =
    "a pointer has a shadow in some lanes, and is its own shadow in others";

static void retype(struct widener *w, const value_list *values)
{
    EACH(i, *values)
        if (vector_varies(w, values->at[i]) && !vector_is_interleaved(w, values->at[i]))
            values->at[i]->type = vector_type(w, values->at[i]->type);
}

/* Gives the last `count` values the shapes of the last `count` of those that receive them. */
static void hand_over(struct widener *w, value_list *values, const value_list *to, unsigned count)
{
    for (unsigned i = 1; i <= count; i++) {
        struct value **value = &values->at[values->count - i];
        const struct value *receiver = to->at[to->count - i];
        bool wide = vector_varies(w, receiver) && !vector_is_interleaved(w, receiver);
        *value = wide ? vector_spread(w, *value) : vector_current(w, *value);
    }
}

static struct value *in_any_lane(struct widener *w, struct value *conditions)
{
    LLVMTypeRef bits = LLVMIntTypeInContext(w->p->context, w->width);
    return build_compare(&w->b, LLVMIntNE, build_cast(&w->b, LLVMBitCast, conditions, bits),
                         build_zero(&w->b, bits));
}

/* Only tests of mirrors differ between lanes. */
static void widen_test(struct widener *w, struct op *op)
{
    struct builder *b = &w->b;
    if (!vector_varies(w, op->in.at[0]))
        return;
    struct value *conditions = vector_spread(w, op->in.at[0]);
    op->in.at[0] = in_any_lane(w, conditions);
    if (op->code == OP_IF)
        build_stop(b,
                   build_binary(b, LLVMAnd, op->in.at[0], in_any_lane(w, build_not(b, conditions))),
                   lanes_disagree);
}

/* The table knows the bytes of each lane under keys of their own. An address is followed by its
 * shadow, which equals it if there is none. */
static void widen_table_call(struct widener *w, struct op *call)
{
    bool copies = ir_calls(call, "adcc_table_copy");
    unsigned pairs =
        copies ? 2 : ir_calls(call, "adcc_table_read") || ir_calls(call, "adcc_table_write");
    call = vector_repeat(w, call);
    struct builder b = build_before(w->p, call);
    struct value *tag =
        build_binary(&b, LLVMShl, call->region->params.at[0], build_size(&b, LANE_KEY_SHIFT));
    for (unsigned i = 0; i < pairs; i++) {
        struct value **pair = &call->in.at[1 + 2 * i], *key = build_offset(&b, pair[0], tag);
        pair[1] = build_select(&b, build_compare(&b, LLVMIntEQ, pair[0], pair[1]), key, pair[1]);
        pair[0] = key;
    }
}

static bool is_table_call(const struct op *op)
{
    return op->code == LLVMCall && op->target &&
           strncmp(llvm_name(op->target), "adcc_table_", strlen("adcc_table_")) == 0;
}

/* A linear call that works on shadows alone, such as a step of a BLAS routine. */
static bool is_linear_kernel(const struct op *op)
{
    return op->code == LLVMCall && op->linear && op->target && op->added && !op->out.count;
}

/* A rule that is given a pointer may change memory, or free its tape, and so can run only once. */
static bool is_rule_of_numbers(const struct op *op)
{
    EACH(i, op->in)
        if (llvm_is_pointer(op->in.at[i]->type))
            return false;
    EACH(i, op->out)
        if (llvm_is_pointer(op->out.at[i]->type))
            return false;
    return op->code == LLVMCall && op->linear;
}

static void widen_region(struct widener *w, struct region *region);

static void widen_structure(struct widener *w, struct op *op)
{
    unsigned carried = op->out.count - (op->code == OP_LOOP);
    if (op->code == OP_IF)
        widen_test(w, op);
    else
        hand_over(w, &op->in, &op->out, carried);
    for (unsigned i = 0; i < 2 && op->arm[i]; i++) {
        widen_region(w, op->arm[i]);
        w->b = build_at_end(&w->b, op->arm[i]);
        hand_over(w, &op->arm[i]->yields, &op->out, carried);
    }
}

static void widen_op(struct widener *w, struct op *op)
{
    if (op->arm[0])
        widen_structure(w, op);
    else if (op->callee && op->callee->active)
        hand_over(w, &op->in, &op->callee->body->params, op->in.count);
    else if (!vector_has_lanes(w, op))
        return;
    else if (op->code == OP_ABANDON)
        widen_test(w, op);
    else if (vector_allocates(op))
        vector_widen_block(w, op);
    else if (vector_frees(op))
        vector_widen_free(w, op);
    else if (is_table_call(op))
        widen_table_call(w, op);
    else if (is_linear_kernel(op))
        vector_repeat(w, op);
    else if (is_rule_of_numbers(op))
        vector_unroll(w, op);
    else if (ir_address(op))
        vector_widen_access(w, op);
    else if (op->code == OP_ZERO || op->code == OP_COPY)
        vector_widen_segment(w, op);
    else if (op->code == LLVMGetElementPtr)
        vector_widen_offset(w, op);
    else
        vector_widen_computation(w, op);
}

static void widen_region(struct widener *w, struct region *region)
{
    EACH_OP(op, region) {
        w->b = build_before(w->p, op);
        widen_op(w, op);
    }
}

static bool can_widen(const struct widener *w, const struct op *op)
{
    if (op->arm[0])
        return op->code == OP_IF || op->code == OP_LOOP;
    return !vector_has_lanes(w, op) || (op->callee && op->callee->active) || ir_is_pure(op) ||
           op->code == OP_ABANDON || op->code == OP_ZERO || op->code == OP_COPY ||
           op->code == LLVMLoad || op->code == LLVMStore || vector_allocates(op) ||
           vector_frees(op) || is_table_call(op) || is_linear_kernel(op) || is_rule_of_numbers(op);
}

static LLVMAttributeRef features_of(const struct function *f)
{
    static const char key[] = "target-features";
    return LLVMGetStringAttributeAtIndex(f->source, LLVMAttributeFunctionIndex, key,
                                         sizeof key - 1);
}

static const char *check_function(const struct widener *w, const struct function *f)
{
    struct arena *arena = w->p->arena;
    if (features_of(f) != features_of(w->p->functions.at[0]))
        return arena_printf(arena,
                            "'%s' is compiled for other processor features, so 'enzyme_width' "
                            "cannot pass it vectors",
                            diag_name(arena, f->source));
    WALK(op, f->body)
        if (!can_widen(w, op))
            return arena_printf(arena, "'enzyme_width' is not supported for %s",
                                diag_operation(arena, op->source));
    return NULL;
}

static const char *check(const struct widener *w)
{
    const struct objects *all = &w->a->t->objects;
    EACH(i, all->memory)
        EACH(j, all->memory.at[i]->globals) {
            LLVMValueRef global = all->memory.at[i]->globals.at[j];
            if (types_given_shadow(global))
                return arena_printf(w->p->arena, "'%s' has one shadow, but 'enzyme_width' needs %u",
                                    diag_name(w->p->arena, global), w->width);
        }
    const char *why = NULL;
    EACH(i, w->p->functions)
        if (!why && w->p->functions.at[i]->active)
            why = check_function(w, w->p->functions.at[i]);
    return why;
}

/* A shadow that a function yields has lanes for every caller, or for none. */
static void find_receivers(const struct widener *w, const struct op **calls)
{
    EACH(i, w->p->functions)
        WALK(op, w->p->functions.at[i]->body)
            if (op->callee && w->p->functions.at[i]->active)
                calls[op->callee->id] = op;
}

static void widen_function(struct widener *w, struct function *f, const struct op *call)
{
    static const char legal_width[] = "min-legal-vector-width";
    value_list *yields = &f->body->yields;
    /* How vectors are passed depends on this attribute. */
    LLVMRemoveStringAttributeAtIndex(f->source, LLVMAttributeFunctionIndex, legal_width,
                                     sizeof legal_width - 1);
    widen_region(w, f->body);
    w->b = (struct builder){.p = w->p, .region = f->body};
    if (call) {
        hand_over(w, yields, &call->out, yields->count - f->primal_yields);
        return;
    }
    for (unsigned i = f->primal_yields; i < yields->count; i++)
        yields->at[i] = vector_spread(w, yields->at[i]);
}

static void report_layouts(const struct widener *w, struct boundary boundary)
{
    const struct request *request = w->a->request;
    EACH(i, w->a->t->parameters) {
        struct port port = boundary.parameters[i];
        request->parameters[w->a->t->parameters.at[i] - request->parameters].interleaved =
            port.sort == FORM_MIRROR &&
            vector_is_interleaved(w, w->p->functions.at[0]->body->params.at[port.position]);
    }
}

void vector_mark_added(struct program *p, unsigned first_op)
{
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            op->added = op->id >= first_op;
}

const char *vector_widen(struct activities *a, struct boundary boundary)
{
    struct program *p = a->p;
    struct widener w = {.a = a, .p = p, .width = a->request->width};
    vector_find_layouts(&w, boundary);
    const char *why = check(&w);
    if (why)
        return why;
    report_layouts(&w, boundary);
    const struct op **calls = NEW_ARRAY(p->arena, const struct op *, p->functions.count);
    find_receivers(&w, calls);
    EACH(i, boundary.globals)
        vector_widen_global(&w, boundary.globals.at[i]);
    EACH(i, p->functions) {
        retype(&w, &p->functions.at[i]->body->params);
        WALK(op, p->functions.at[i]->body) {
            retype(&w, &op->out);
            if (op->code == OP_LOOP)
                retype(&w, &op->arm[0]->params);
        }
    }
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            widen_function(&w, p->functions.at[i], calls[i]);
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            ir_simplify(p, p->functions.at[i]);
    return NULL;
}
