/* Adjoints are SSA values. When a twin region first adds to the adjoint of a value from outside, it
 * borrows that adjoint: an `if` then yields the new one, and a loop carries it. */
#include "reverse/transpose.h"

#include "ir/build.h"
#include "ir/simplify.h"

#include <assert.h>

struct adjoint {
    struct value *value; /* NULL for zero */
    struct scope *holder;
};

struct loan {
    struct value *of;
    struct adjoint before;
    struct value *after; /* at the end of the region */
    unsigned position;   /* among what a loop carries */
};

struct scope {
    struct scope *parent;
    struct region *forward, *reverse;
    VEC(struct loan) loans;
};

struct transposer {
    struct program *p;
    struct builder b;
    struct scope *scope;
    struct adjoint *adjoints; /* by id */
};

static void transpose_region(struct transposer *t, struct op *last);

static void borrow(struct transposer *t, struct scope *scope, struct value *of)
{
    struct adjoint *adjoint = &t->adjoints[of->id];
    if (adjoint->holder == scope)
        return;
    if (of->region != scope->forward) {
        borrow(t, scope->parent, of);
        struct loan loan = {.of = of, .before = *adjoint};
        if (ir_is_loop_body(scope->reverse)) {
            struct value *first = adjoint->value ? adjoint->value : build_zero(&t->b, of->type);
            adjoint->value = build_carry(&t->b, scope->reverse->owner, first, true);
            loan.position = adjoint->value->position;
        }
        PUSH(t->p->arena, scope->loans, loan);
    }
    adjoint->holder = scope;
}

static struct value *is_nonzero(struct builder *b, struct value *bytes)
{
    LLVMTypeRef whole = LLVMIntTypeInContext(b->p->context, 8 * ir_bytes(b->p, bytes->type));
    return build_compare(b, LLVMIntNE, build_cast(b, LLVMBitCast, bytes, whole),
                         build_zero(b, whole));
}

static struct value *add(struct builder *b, struct value *x, struct value *y)
{
    if (llvm_is_integer(x->type)) {
        build_stop(b, build_binary(b, LLVMAnd, is_nonzero(b, x), is_nonzero(b, y)),
                   "nothing tells the type of bytes that were copied; compile with -g");
        return build_binary(b, LLVMOr, x, y);
    }
    /* The two ways of a select meet again: a sum under a condition keeps its adjoint. */
    struct op *first = ir_defined_by(x, LLVMSelect), *second = ir_defined_by(y, LLVMSelect);
    for (unsigned i = 1; first && second && first->in.at[0] == second->in.at[0] && i < 3; i++)
        if (ir_is_zero(first->in.at[i]) && ir_is_zero(second->in.at[3 - i]))
            return build_select(b, first->in.at[0], (i == 1 ? second : first)->in.at[1],
                                (i == 1 ? first : second)->in.at[2]);
    struct op *negated = ir_defined_by(y, LLVMFNeg);
    return build_binary(b, negated ? LLVMFSub : LLVMFAdd, x, negated ? negated->in.at[0] : y);
}

static void accumulate(struct transposer *t, struct value *of, struct value *amount)
{
    if (!of->linear || !amount || ir_is_zero(amount))
        return;
    borrow(t, t->scope, of);
    struct value **sum = &t->adjoints[of->id].value;
    *sum = *sum ? add(&t->b, *sum, amount) : amount;
}

static struct value *adjoint_or_zero(struct transposer *t, const struct value *of)
{
    return t->adjoints[of->id].value ? t->adjoints[of->id].value : build_zero(&t->b, of->type);
}

static struct scope *enter(struct transposer *t, struct region *forward, struct region *reverse)
{
    struct scope *scope = NEW(t->p->arena, struct scope);
    *scope = (struct scope){.parent = t->scope, .forward = forward, .reverse = reverse};
    if (reverse != forward)
        reverse->twin = forward;
    t->b = build_at_end(&t->b, reverse);
    return t->scope = scope;
}

static void leave(struct transposer *t)
{
    EACH(i, t->scope->loans) {
        struct loan *loan = &t->scope->loans.at[i];
        loan->after = t->adjoints[loan->of->id].value;
        t->adjoints[loan->of->id] = loan->before;
    }
    t->scope = t->scope->parent;
    t->b = build_at_end(&t->b, t->scope->reverse);
}

static void transpose_if(struct transposer *t, const struct op *op)
{
    struct op *branch = build_if(&t->b, op->in.at[0]);
    struct scope *arms[2];
    for (unsigned side = 0; side < 2; side++) {
        arms[side] = enter(t, op->arm[side], branch->arm[side]);
        EACH(i, op->out)
            accumulate(t, op->arm[side]->yields.at[i], t->adjoints[op->out.at[i]->id].value);
        transpose_region(t, op->arm[side]->last);
        leave(t);
    }
    struct map second = {0};
    EACH(i, arms[1]->loans)
        map_put(t->p->arena, &second, arms[1]->loans.at[i].of, &arms[1]->loans.at[i]);
    for (unsigned side = 0; side < 2; side++)
        EACH(i, arms[side]->loans) {
            const struct loan *loan = &arms[side]->loans.at[i], *other = map_get(&second, loan->of);
            if (side && !other)
                continue;
            struct value *unchanged = adjoint_or_zero(t, loan->of);
            t->adjoints[loan->of->id].value = build_merge(
                &t->b, branch, side ? unchanged : loan->after, other ? other->after : unchanged);
            map_put(t->p->arena, &second, loan->of, NULL);
        }
}

static void transpose_loop(struct transposer *t, const struct op *op)
{
    struct region *body = op->arm[0];
    struct op *loop = build_loop(&t->b, op->counted ? op->in.at[0] : op->out.at[0]);
    value_list carried = {0};
    for (unsigned i = 1; i < op->in.count; i++)
        if (body->params.at[i]->linear) {
            build_carry(&t->b, loop, adjoint_or_zero(t, op->out.at[i]), true);
            PUSH(t->p->arena, carried, body->params.at[i]);
        }
    struct scope *scope = enter(t, body, loop->arm[0]);
    EACH(i, carried)
        accumulate(t, body->yields.at[carried.at[i]->position], loop->arm[0]->params.at[i + 1]);
    transpose_region(t, body->last);
    EACH(i, carried)
        loop->arm[0]->yields.at[i + 1] = adjoint_or_zero(t, carried.at[i]);
    leave(t);
    EACH(i, scope->loans) {
        const struct loan *loan = &scope->loans.at[i];
        loop->arm[0]->yields.at[loan->position] = loan->after;
        t->adjoints[loan->of->id].value = loop->out.at[loan->position];
    }
    EACH(i, carried)
        accumulate(t, op->in.at[carried.at[i]->position], loop->out.at[i + 1]);
}

/* The size of the frame is filled in when the callee's tape has been laid out. That of a fork holds
 * only the way to its threads' frames. */
static void transpose_call(struct transposer *t, struct op *call)
{
    struct builder before = build_before(t->p, call);
    struct value *frame = build_reserve(&before, build_size(&before, 8), 8);
    frame->def->callee = call->forks ? NULL : call->callee;
    struct op *reverse = build_op(&t->b, LLVMCall, VALUES(frame));
    reverse->callee = call->callee->reverse;
    reverse->forks = call->forks;
    EACH(i, call->out)
        if (call->out.at[i]->linear)
            PUSH(t->p->arena, reverse->in, adjoint_or_zero(t, call->out.at[i]));
    const value_list *params = &call->callee->body->params;
    EACH(i, *params)
        if (params->at[i]->linear)
            accumulate(t, call->in.at[i], ir_result(t->p, reverse, params->at[i]->type, true));
    PUSH(t->p->arena, call->in, frame);
}

static void transpose_opaque(struct transposer *t, const struct op *call)
{
    if (!call->transposed) {
        build_stop(&t->b, build_int(&t->b, t->p->i1, 1),
                   "a function has a split rule but no reverse one");
        return;
    }
    unsigned plain = call->in.count - call->linear_inputs;
    struct op *reverse = build_op(&t->b, LLVMCall, call->in.at, plain);
    reverse->target = call->transposed;
    reverse->linear = true;
    EACH(i, call->out)
        PUSH(t->p->arena, reverse->in, adjoint_or_zero(t, call->out.at[i]));
    for (unsigned i = plain; i < call->in.count; i++)
        accumulate(t, call->in.at[i], ir_result(t->p, reverse, call->in.at[i]->type, true));
}

/* A lane that the shuffle repeats gets the sum of its copies, one shuffle for each repeat. */
static void transpose_shuffle(struct transposer *t, const struct op *op, struct value *adjoint)
{
    int first = 0;
    EACH(i, op->in) {
        int lanes = (int)llvm_lanes(op->in.at[i]->type), total = (int)llvm_lanes(adjoint->type);
        bool *taken = NEW_ARRAY(t->p->arena, bool, total);
        for (bool any = op->in.at[i]->linear; any;) {
            int *mask = NEW_ARRAY(t->p->arena, int, lanes);
            any = false;
            for (int lane = 0; lane < lanes; lane++)
                mask[lane] = -1;
            for (int j = 0; j < total; j++) {
                int lane = op->mask[j] - first;
                if (lane >= 0 && lane < lanes && !taken[j] && mask[lane] < 0) {
                    mask[lane] = j;
                    any = taken[j] = true;
                }
            }
            accumulate(t, op->in.at[i],
                       build_shuffle(&t->b, adjoint, NULL, mask, op->in.at[i]->type));
        }
        first += lanes;
    }
}

static struct op *like(struct op *new, const struct op *old)
{
    new->linear = true;
    new->guarded = old->guarded;
    new->align = old->align;
    new->access = old->access;
    EACH(i, new->out)
        new->out.at[i]->linear = true;
    return new;
}

static void transpose_load(struct transposer *t, const struct op *op, struct value *adjoint)
{
    struct builder *b = &t->b;
    if (llvm_is_float(adjoint->type)) {
        like(build_op(b, OP_ACCUMULATE, VALUES(adjoint, op->in.at[0])), op);
        return;
    }
    struct value *old = like(build_load(b, adjoint->type, op->in.at[0], 0)->def, op)->out.at[0];
    like(build_store(b, add(b, old, adjoint), op->in.at[0], 0), op);
}

static void transpose_effect(struct transposer *t, const struct op *op)
{
    struct builder *b = &t->b;
    if (op->code == LLVMStore) {
        struct value *stored = op->in.at[0], *taken = NULL;
        if (stored->linear)
            taken = like(build_load(b, stored->type, op->in.at[1], 0)->def, op)->out.at[0];
        like(build_store(b, build_zero(b, stored->type), op->in.at[1], 0), op);
        accumulate(t, stored, taken);
        return;
    }
    if (op->code == OP_ACCUMULATE) {
        struct value *seen = build_load(b, op->in.at[0]->type, op->in.at[1], 0);
        accumulate(t, op->in.at[0], like(seen->def, op)->out.at[0]);
        return;
    }
    if (op->code == OP_UNDO) {
        struct op *call = build_call(b, op->target, NULL, 0);
        if (LLVMCountParams(op->target) > op->in.count)
            PUSH(t->p->arena, call->in, build_tape(b));
        EACH(i, op->in)
            PUSH(t->p->arena, call->in, op->in.at[i]);
        return;
    }
    assert(op->code == OP_ZERO || op->code == OP_COPY);
    build_clone(b, op)->code = op->code == OP_COPY ? OP_DRAIN : OP_ZERO;
}

static void transpose_value(struct transposer *t, const struct op *op, struct value *adjoint)
{
    struct builder *b = &t->b;
    struct value **in = op->in.at, *zero = build_zero(b, adjoint->type);
    switch (op->code) {
    case LLVMFAdd:
        accumulate(t, in[0], adjoint);
        accumulate(t, in[1], adjoint);
        break;
    case LLVMFNeg:
        accumulate(t, in[0], build_negate(b, adjoint));
        break;
    case OP_SCALE: {
        struct op *scaled = build_clone(b, op);
        scaled->in.at[0] = adjoint;
        accumulate(t, in[0], scaled->out.at[0]);
        break;
    }
    case LLVMSelect:
        accumulate(t, in[1], build_select(b, in[0], adjoint, zero));
        accumulate(t, in[2], build_select(b, in[0], zero, adjoint));
        break;
    case LLVMFPExt:
    case LLVMFPTrunc:
        accumulate(t, in[0], build_resize(b, adjoint, in[0]->type, true));
        break;
    case OP_SHUFFLE:
        transpose_shuffle(t, op, adjoint);
        break;
    default:
        assert(op->code == LLVMLoad);
        transpose_load(t, op, adjoint);
    }
}

static void transpose_region(struct transposer *t, struct op *last)
{
    for (struct op *op = last; op; op = op->previous) {
        t->b.source = op->source;
        if (op->code == OP_IF)
            transpose_if(t, op);
        else if (op->code == OP_LOOP)
            transpose_loop(t, op);
        else if (op->undoes)
            build_clone(&t->b, op);
        else if (op->opaque)
            transpose_opaque(t, op);
        else if (op->linear && op->code == LLVMCall)
            transpose_call(t, op);
        else if (op->linear && !op->out.count)
            transpose_effect(t, op);
        else if (op->linear && t->adjoints[op->out.at[0]->id].value)
            transpose_value(t, op, t->adjoints[op->out.at[0]->id].value);
    }
}

/* What the reverse sweep takes and yields. */
struct interface {
    value_list seeds, adjoints;
    struct op *last_forward;
};

static struct interface transpose_function(struct transposer *t, struct function *f,
                                           bool uses_table)
{
    struct region *body = f->body, *reverse = f->reverse ? f->reverse->body : body;
    struct interface interface = {.last_forward = body->last};
    unsigned params = body->params.count;
    t->scope = NULL;
    t->b = (struct builder){.p = t->p};
    enter(t, body, reverse);
    if (f->reverse)
        f->reverse->frame = ir_param(t->p, reverse, t->p->ptr, false);
    if (uses_table)
        build_runtime(&t->b, "adcc_table_seed", VALUES(build_tape(&t->b)));
    for (unsigned i = body->yields.count - f->linear_yields; i < body->yields.count; i++) {
        PUSH(t->p->arena, interface.seeds, ir_param(t->p, reverse, body->yields.at[i]->type, true));
        accumulate(t, body->yields.at[i], LAST(interface.seeds));
    }
    transpose_region(t, interface.last_forward);
    if (uses_table)
        build_runtime(&t->b, "adcc_table_check", VALUES(build_tape(&t->b)));
    for (unsigned i = 0; i < params; i++)
        if (body->params.at[i]->linear)
            PUSH(t->p->arena, interface.adjoints, adjoint_or_zero(t, body->params.at[i]));
    body->params.count = params;
    return interface;
}

static bool is_not_linear(const struct value *value, void *context)
{
    (void)context;
    return !value->linear;
}

static void strip_region(struct op *last)
{
    for (struct op *op = last; op; op = op->previous) {
        if (op->arm[0]) {
            ir_filter_results(op, is_not_linear, NULL);
            for (unsigned i = 0; i < 2 && op->arm[i]; i++)
                strip_region(op->arm[i]->last);
        } else if (op->linear && op->callee && op->code == LLVMCall) {
            struct value *frame = POP(op->in);
            ir_filter_values(&op->in, &op->callee->body->params, 0, is_not_linear, NULL);
            ir_filter_values(&op->out, &op->out, 0, is_not_linear, NULL);
            op->in.at[op->in.count++] = frame;
            op->linear = false;
        } else if (op->linear || op->undoes) {
            ir_remove(op);
        }
    }
}

static void append(struct program *p, value_list *list, value_list more)
{
    EACH(i, more)
        PUSH(p->arena, *list, more.at[i]);
}

static void finish_function(struct program *p, struct function *f, struct interface interface)
{
    struct region *body = f->body;
    ir_filter_values(&body->params, &body->params, 0, is_not_linear, NULL);
    body->yields.count -= f->linear_yields;
    append(p, f->reverse ? &f->reverse->body->yields : &body->yields, interface.adjoints);
    if (f->reverse)
        f->frame = ir_param(p, body, p->ptr, false);
    else
        append(p, &body->params, interface.seeds);
    ir_simplify(p, f->reverse ? f->reverse : f);
}

void transpose(struct program *p, bool joined, bool uses_table)
{
    struct transposer t = {.p = p, .adjoints = NEW_ARRAY(p->arena, struct adjoint, p->value_count)};
    unsigned count = p->functions.count;
    struct interface *interfaces = NEW_ARRAY(p->arena, struct interface, count);
    for (unsigned i = joined; i < count; i++) {
        struct function *f = p->functions.at[i];
        if (!f->active)
            continue;
        f->reverse = ir_function(p, arena_printf(p->arena, "%s.reverse", f->name), f->source);
        f->reverse->forward = f;
        f->reverse->active = true;
        f->reverse->threaded = f->threaded;
    }
    for (unsigned i = 0; i < count; i++)
        if (p->functions.at[i]->active)
            interfaces[i] = transpose_function(&t, p->functions.at[i], uses_table && !i);
    for (unsigned i = 0; i < count; i++)
        strip_region(interfaces[i].last_forward);
    for (unsigned i = 0; i < count; i++)
        if (p->functions.at[i]->active)
            finish_function(p, p->functions.at[i], interfaces[i]);
}
