/* What activity analysis assumes of memory and code that it cannot see.
 *
 * Pointers that come from outside with no shadow may all point to the same bytes, so once anything
 * active is stored through one, it may be loaded through any. Code with no body may pass whatever
 * it can read to whatever it can write, now or in a later call. */
#include "analysis/activity.h"

#include "analysis/calls.h"
#include "analysis/opaque.h"
#include "blas/blas.h"
#include "prepare/rewrite.h"
#include "spaces/device.h"

static bool is_variable(LLVMValueRef global)
{
    return LLVMIsAGlobalVariable(global) && !LLVMIsGlobalConstant(global);
}

static bool is_visible(LLVMValueRef global)
{
    return LLVMGetLinkage(global) != LLVMInternalLinkage &&
           LLVMGetLinkage(global) != LLVMPrivateLinkage;
}

static bool escapes(LLVMValueRef address)
{
    EACH_USE(use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        bool derives = LLVMIsAGetElementPtrInst(user) || LLVMIsAConstantExpr(user) ||
                       (LLVMIsAIntrinsicInst(user) && llvm_is_pointer(LLVMTypeOf(user)));
        bool accesses = LLVMIsALoadInst(user) || LLVMIsAMemIntrinsic(user) ||
                        (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address);
        if (derives ? escapes(user) : !accesses)
            return true;
    }
    return false;
}

static bool holds_data(const struct object *object)
{
    EACH(i, object->cells)
        if (cell_kinds(object->cells.at[i]) != KIND_INTEGER)
            return true;
    return false;
}

void activity_find_exposed(struct activities *a)
{
    const struct objects *all = &a->t->objects;
    bool reads_outside = false;
    EACH(i, all->memory)
        reads_outside |= all->memory.at[i]->reach & REACH_OUTSIDE && holds_data(all->memory.at[i]);
    EACH(i, all->memory)
        for (unsigned j = 0;
             !all->memory.at[i]->merged.object && j < all->memory.at[i]->globals.count; j++) {
            LLVMValueRef global = all->memory.at[i]->globals.at[j];
            if (!is_variable(global) || types_given_shadow(global))
                continue;
            LLVMValueRef original = scratch_original(a->scratch, global);
            bool unsized = LLVMIsDeclaration(global);
            /* No argument of a kernel points into shared memory. */
            if (!unsized && device_is_kernel(a->request->primal) &&
                space_of(LLVMTypeOf(global)) == SPACE_SHARED)
                continue;
            if (unsized ||
                (reads_outside && original && (is_visible(original) || escapes(original))))
                map_add(a->p->arena, &a->exposed, global);
        }
}

bool activity_is_foreign(const struct activities *a, const struct object *object)
{
    EACH(i, object->globals)
        if (map_get(&a->exposed, object->globals.at[i]))
            return true;
    return object->reach & (REACH_OUTSIDE | REACH_LIBRARY);
}

void activity_connect_foreign(struct activities *a)
{
    unsigned stored = blas_connect_foreign(a) | a->foreign.carries;
    EACH(i, a->t->flows) {
        const struct flow *flow = &a->t->flows.at[i];
        struct value *address = flow->to.object->bytes ? NULL : written_address(flow->op);
        for (uint64_t j = 0; address && j < flow->bytes && activity_is_bare(a, address); j++) {
            struct cell *cell = place_cell(place_plus(flow->from, (int64_t)j));
            stored |= cell->carries & flow_passes(flow);
            activity_edge(a, cell, &a->foreign, flow_passes(flow), 0);
            /* The bytes written are wanted too, even if only another pointer reads them. */
            struct cell *written = place_cell(place_plus(flow->to, (int64_t)j));
            if (written)
                activity_edge(a, written, &a->foreign, KIND_ALL, 0);
        }
    }
    EACH(i, a->t->objects.memory) {
        const struct object *object = a->t->objects.memory.at[i];
        if (!stored || object->merged.object || !activity_is_foreign(a, object))
            continue;
        EACH(j, object->cells) {
            struct cell *cell = object->cells.at[j];
            unsigned kinds = cell_kinds(cell) ? cell_kinds(cell) & ~KIND_INTEGER : KIND_ALL;
            activity_edge(a, &a->foreign, cell, kinds, 0);
            /* A pointer that was stored there may come back as one to some other object. */
            if (stored & KIND_POINTER)
                activity_edge(a, cell, &a->foreign, kinds, 0);
        }
    }
}

void activity_add_untouched(struct activities *a, struct object *object)
{
    if (object->reach & REACH_SEEDED && (!object->period || !object->cells.count))
        objects_cell(&a->t->objects, (struct place){object, INT32_MIN});
}

struct unseen_call {
    struct activities *a;
    struct cell *in, *out;
    struct map seen;
    bool calls_back;
};

static void connect_object(struct unseen_call *c, struct object *object, bool writes);

/* A function that unseen code is given, such as a thread's, may use any variable that it names. */
static void connect_named(struct unseen_call *c, LLVMValueRef value)
{
    if (!LLVMIsAConstant(value) || !map_add(c->a->p->arena, &c->seen, value))
        return;
    if (LLVMIsAFunction(value)) {
        EACH_BLOCK(block, value)
            EACH_INSTRUCTION(instruction, block)
                for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                    connect_named(c, LLVMGetOperand(instruction, (unsigned)i));
        return;
    }
    struct object *object = map_get(&c->a->t->globals, value);
    if (object && is_variable(value))
        connect_object(c, place_resolve((struct place){object, 0}).object, true);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        connect_named(c, LLVMGetOperand(value, (unsigned)i));
}

static void connect_object(struct unseen_call *c, struct object *object, bool writes)
{
    struct activities *a = c->a;
    if (!map_add(a->p->arena, &c->seen, object))
        return;
    EACH(i, object->globals)
        if (c->calls_back && LLVMIsAFunction(object->globals.at[i]))
            connect_named(c, object->globals.at[i]);
    activity_add_untouched(a, object);
    EACH(i, object->cells) {
        struct cell *cell = object->cells.at[i];
        activity_edge(a, cell, c->in, KIND_LINEAR, KIND_LINEAR);
        if (writes && (!cell_kinds(cell) || cell_kinds(cell) & KIND_REAL))
            activity_edge(a, c->out, cell, KIND_LINEAR,
                          cell_kinds(cell) & KIND_REAL ? cell_kinds(cell) & KIND_REAL
                                                       : KIND_OPAQUE);
        if (cell_target(cell))
            connect_object(c, cell_target(cell), writes);
    }
}

/* Done once for all calls: unseen code may name any global that is not private. */
static void connect_visible_globals(struct activities *a)
{
    struct unseen_call c = {a, &a->unseen, &a->unseen, {0}, true};
    EACH(i, a->t->objects.memory) {
        struct object *object = a->t->objects.memory.at[i];
        for (unsigned j = 0; !object->merged.object && j < object->globals.count; j++)
            if (is_variable(object->globals.at[j]) && is_visible(object->globals.at[j]))
                connect_object(&c, object, true);
    }
}

void activity_connect_unseen(struct activities *a, struct op *call)
{
    if (call->code != LLVMCall || call_is_inactive(call))
        return;
    enum call_sort sort = call_sort(call);
    bool several_results = sort == CALL_PURE && call->out.count > 1;
    if (sort != CALL_UNKNOWN && sort != CALL_INDIRECT && !several_results)
        return;
    if (call->verbatim && rewrite_is_detached(call->source))
        return;
    struct unseen_call c = {
        a, NEW(a->p->arena, struct cell), NEW(a->p->arena, struct cell), {0}, sort == CALL_UNKNOWN};
    map_put(a->p->arena, &a->inputs, call, c.in);
    activity_edge(a, c.in, c.out, KIND_LINEAR, KIND_LINEAR);
    EACH(i, call->in) {
        struct value *argument = call->in.at[i];
        for (unsigned j = 0; j < types_value(a->t, argument).object->size; j++)
            activity_edge(a, value_cell(a, argument, j), c.in, KIND_REAL, KIND_LINEAR);
        if (types_kinds(a->t, argument) & KIND_POINTER && !ir_is_zero(argument))
            connect_object(&c, types_pointee(a->t, argument).object,
                           call_may_write_through(call, i));
    }
    for (unsigned i = 0; i < call->out.count - 3 * call->catches; i++) {
        struct value *result = call->out.at[i];
        unsigned kinds = types_kinds(a->t, result) & KIND_REAL;
        if (llvm_is_pointer(result->type))
            connect_object(&c, types_pointee(a->t, result).object, true);
        else if (llvm_is_float(result->type) || ir_bytes(a->p, result->type) >= 4)
            for (unsigned j = 0; j < types_value(a->t, result).object->size; j++)
                activity_edge(a, c.out, value_cell(a, result, j), KIND_LINEAR,
                              kinds ? kinds : KIND_REAL);
    }
    /* What is left of an indirect call stops the program if anything active reaches it. */
    if (sort != CALL_UNKNOWN || call_is_ruled(call) || !call_may_read_globals(call) ||
        call_is_fortran_input(call))
        return;
    if (!a->unseen.successors)
        connect_visible_globals(a);
    activity_edge(a, c.in, &a->unseen, KIND_LINEAR, KIND_LINEAR);
    activity_edge(a, &a->unseen, c.in, KIND_LINEAR, KIND_LINEAR);
}
