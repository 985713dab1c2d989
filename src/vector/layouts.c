/* Which values differ between lanes, and which shadows can be interleaved.
 *
 * Lanes start at linear values and at new shadows, and spread to whatever is computed from those. A
 * class of mirrors is interleaved unless one of them is the caller's, may be a primal, or is used
 * as anything but an address or the end of a distance that is compared. */
#include "vector/widener.h"

#include "analysis/calls.h"
#include "reverse/snapshots.h"

typedef void flow_visitor(struct widener *w, struct value *from, struct value *to);

static struct lane_facts *facts_of(const struct widener *w, const struct value *value)
{
    return &w->facts[value->id];
}

static struct lane_facts *class_of(struct lane_facts *facts)
{
    while (facts->parent) {
        if (facts->parent->parent)
            facts->parent = facts->parent->parent;
        facts = facts->parent;
    }
    return facts;
}

bool vector_varies(const struct widener *w, const struct value *value)
{
    return value->id < w->value_count && facts_of(w, value)->varies;
}

bool vector_is_interleaved(const struct widener *w, const struct value *value)
{
    return vector_varies(w, value) && facts_of(w, value)->type == w->p->ptr &&
           !class_of(facts_of(w, value))->apart;
}

bool vector_can_last(const struct widener *w, const struct value *mirror)
{
    return !class_of(facts_of(w, mirror))->repeats;
}

bool vector_allocates(const struct op *op)
{
    if (op->next && is_snapshot(op->next))
        return false;
    return op->added && (op->code == LLVMAlloca || op->code == OP_RESERVE ||
                         call_is(op, MODEL_ALLOCATE) || ir_calls(op, "adcc_table_box"));
}

bool vector_frees(const struct op *op)
{
    return call_is(op, MODEL_FREE) || call_frees_later(op);
}

bool vector_has_lanes(const struct widener *w, const struct op *op)
{
    EACH(i, op->in)
        if (vector_varies(w, op->in.at[i]))
            return true;
    return (op->linear && op->code != OP_UNDO) || vector_allocates(op) ||
           (op->added && (ir_calls(op, "adcc_table_read") || ir_calls(op, "adcc_table_write") ||
                          ir_calls(op, "adcc_table_copy")));
}

bool vector_is_float_run(struct segment segment)
{
    return segment.element && llvm_is_float(segment.element) &&
           (!segment.period || segment.period == segment.length);
}

/* Visits the values that an if, a loop or a call of a derivative passes on unchanged. */
static bool each_flow(struct widener *w, const struct op *op, flow_visitor *visit)
{
    if (op->code == OP_IF) {
        EACH(i, op->out) {
            visit(w, op->arm[0]->yields.at[i], op->out.at[i]);
            visit(w, op->arm[1]->yields.at[i], op->out.at[i]);
        }
    } else if (op->code == OP_LOOP) {
        for (unsigned i = 1; i < op->in.count; i++) {
            struct value *param = op->arm[0]->params.at[i];
            visit(w, op->in.at[i], param);
            visit(w, op->arm[0]->yields.at[i], param);
            visit(w, param, op->out.at[i]);
        }
    } else if (op->callee && op->callee->active) {
        const struct function *f = op->callee;
        const value_list *yields = &f->body->yields;
        EACH(i, op->in)
            visit(w, op->in.at[i], f->body->params.at[i]);
        for (unsigned i = 1; i <= yields->count - f->primal_yields; i++)
            visit(w, yields->at[yields->count - i], op->out.at[op->out.count - i]);
    }
    return op->arm[0] || (op->callee && op->callee->active);
}

static void add_user(struct widener *w, struct value *from, struct value *to)
{
    PUSH(w->p->arena, facts_of(w, from)->users, to);
}

static void vary(struct widener *w, struct value *value)
{
    value_list work = {0};
    PUSH(w->p->arena, work, value);
    while (work.count) {
        struct lane_facts *facts = facts_of(w, value = POP(work));
        if (facts->varies)
            continue;
        facts->varies = true;
        facts->type = value->type;
        EACH(i, facts->users)
            PUSH(w->p->arena, work, facts->users.at[i]);
    }
}

static void note_linear(struct widener *w, const value_list *values, value_list *sources)
{
    EACH(i, *values)
        if (values->at[i]->linear)
            PUSH(w->p->arena, *sources, values->at[i]);
}

static void connect(struct widener *w, const struct op *op, value_list *sources)
{
    note_linear(w, &op->out, sources);
    if (op->code == OP_LOOP)
        note_linear(w, &op->arm[0]->params, sources);
    if (vector_allocates(op))
        PUSH(w->p->arena, *sources, op->out.at[0]);
    /* A custom rule gives the same primal in every lane. */
    if (each_flow(w, op, add_user) || (op->code == LLVMCall && op->linear))
        return;
    EACH(i, op->in)
        EACH(j, op->out)
            add_user(w, op->in.at[i], op->out.at[j]);
}

static void connect_function(struct widener *w, const struct function *f, value_list *sources)
{
    note_linear(w, &f->body->params, sources);
    WALK(op, f->body)
        connect(w, op, sources);
}

static void keep_apart(struct widener *w, const struct value *value)
{
    class_of(facts_of(w, value))->apart = true;
}

static void unite(struct lane_facts *x, struct lane_facts *y)
{
    x = class_of(x);
    y = class_of(y);
    if (x == y)
        return;
    y->apart |= x->apart;
    y->repeats |= x->repeats;
    x->parent = y;
}

static void join_class(struct widener *w, const struct value *from, struct lane_facts *to)
{
    if (vector_varies(w, from))
        unite(facts_of(w, from), to);
    if ((!vector_varies(w, from) || from->type != w->p->ptr) && !ir_is_zero(from) &&
        !ir_is_undefined(from))
        class_of(to)->apart = true;
}

static void join(struct widener *w, struct value *from, struct value *to)
{
    if (vector_varies(w, to) && to->type == w->p->ptr)
        join_class(w, from, facts_of(w, to));
    else if (vector_varies(w, from))
        keep_apart(w, from);
}

static struct lane_facts *target_class(struct widener *w, struct access access, uint64_t byte)
{
    struct place place = place_plus((struct place){access.object, access.offset}, (int64_t)byte);
    struct cell *cell = access.object ? place_cell(place) : NULL;
    struct object *target = cell ? cell_target(cell) : NULL;
    struct lane_facts *facts = target ? map_get(&w->targets, target) : NULL;
    if (facts)
        return facts;
    facts = NEW(w->p->arena, struct lane_facts);
    facts->apart = !target || target->reach || target->dynamic;
    if (target)
        map_put(w->p->arena, &w->targets, target, facts);
    return facts;
}

/* Interleaving keeps the lanes of an element together, so all accesses must agree on its size. */
static bool interleaves(LLVMTypeRef type, bool linear)
{
    LLVMTypeRef element = llvm_scalar_type(type);
    if (linear)
        return llvm_is_float(element) && LLVMGetTypeKind(element) != LLVMX86_FP80TypeKind;
    return llvm_is_pointer(element) ||
           (llvm_is_integer(element) && LLVMGetIntTypeWidth(element) == 64);
}

static void constrain_access(struct widener *w, const struct op *op)
{
    const struct value *data = op->code == LLVMLoad ? op->out.at[0] : op->in.at[0];
    if (!interleaves(data->type, op->linear))
        keep_apart(w, ir_address(op));
    for (unsigned byte = 0; !op->linear && byte < ir_bytes(w->p, data->type); byte += 8)
        join_class(w, data, target_class(w, op->access, byte));
}

static void constrain_segment(struct widener *w, const struct op *op)
{
    LLVMTypeRef element = op->segment.element;
    if (op->code != OP_COPY)
        return;
    if (element && !interleaves(element, true))
        keep_apart(w, op->in.at[0]);
    if (!vector_is_float_run(op->segment) || !interleaves(element, true)) {
        join(w, op->in.at[1], op->in.at[0]);
        join(w, op->in.at[0], op->in.at[1]);
    }
}

/* The result joins the class, so that any other use of it keeps that apart. */
static bool constrain_distance(struct widener *w, const struct op *op)
{
    EACH(i, op->in) {
        const struct value *end = op->in.at[i];
        if (op->out.at[0]->type != w->p->i64 || !vector_varies(w, end) ||
            (op->code == LLVMSub && !ir_defined_by(end, LLVMPtrToInt)))
            return false;
        unite(facts_of(w, end), facts_of(w, op->out.at[0]));
    }
    return true;
}

/* False if the operation may take its mirrors for numbers. */
static bool constrain(struct widener *w, const struct op *op)
{
    switch (op->code) {
    case LLVMLoad:
    case LLVMStore:
        constrain_access(w, op);
        return true;
    case OP_ZERO:
    case OP_COPY:
        constrain_segment(w, op);
        return true;
    case LLVMGetElementPtr:
        join(w, op->in.at[0], op->out.at[0]);
        for (unsigned i = 1; i < op->in.count; i++)
            if (vector_varies(w, op->in.at[i]))
                return false;
        return op->out.at[0]->type == w->p->ptr;
    case LLVMSelect:
        join(w, op->in.at[1], op->out.at[0]);
        join(w, op->in.at[2], op->out.at[0]);
        return !vector_varies(w, op->in.at[0]);
    case LLVMPtrToInt:
    case LLVMSub:
        return constrain_distance(w, op);
    case LLVMICmp:
        return ir_is_zero(op->in.at[1]) ||
               (op->in.at[0]->type == w->p->i64 && op->predicate == LLVMIntNE);
    default:
        return vector_allocates(op) || vector_frees(op);
    }
}

static void constrain_function(struct widener *w, const struct function *f)
{
    WALK(op, f->body) {
        if (vector_allocates(op) && (f->id || op->region->loop_depth))
            class_of(facts_of(w, op->out.at[0]))->repeats = true;
        if (each_flow(w, op, join) || !vector_has_lanes(w, op) || constrain(w, op))
            continue;
        EACH(i, op->in)
            keep_apart(w, op->in.at[i]);
        EACH(i, op->out)
            keep_apart(w, op->out.at[i]);
    }
}

static void constrain_boundary(struct widener *w, struct boundary boundary, value_list *sources)
{
    const struct function *entry = w->p->functions.at[0];
    EACH(i, w->a->t->parameters) {
        if (boundary.parameters[i].sort != FORM_MIRROR)
            continue;
        struct value *mirror = entry->body->params.at[boundary.parameters[i].position];
        PUSH(w->p->arena, *sources, mirror);
        if (!w->a->t->parameters.at[i]->array_of)
            keep_apart(w, mirror);
    }
    for (unsigned i = entry->primal_yields; i < entry->body->yields.count; i++)
        keep_apart(w, entry->body->yields.at[i]);
    EACH(i, boundary.globals)
        PUSH(w->p->arena, *sources, ir_constant(w->p, boundary.globals.at[i]));
}

void vector_find_layouts(struct widener *w, struct boundary boundary)
{
    struct program *p = w->p;
    value_list sources = {0};
    w->value_count = p->value_count;
    w->facts = NEW_ARRAY(p->arena, struct lane_facts, p->value_count);
    constrain_boundary(w, boundary, &sources);
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            connect_function(w, p->functions.at[i], &sources);
    EACH(i, sources)
        vary(w, sources.at[i]);
    EACH(i, p->functions)
        if (p->functions.at[i]->active)
            constrain_function(w, p->functions.at[i]);
}
