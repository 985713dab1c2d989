#include "analysis/memory.h"

#include "analysis/calls.h"
#include "analysis/moves.h"
#include "analysis/opaque.h"

static bool is_external(const struct object *object)
{
    EACH(i, object->globals)
        if (LLVMIsAGlobalVariable(object->globals.at[i]) &&
            !LLVMIsGlobalConstant(object->globals.at[i]))
            return true;
    return object->reach;
}

/* Objects that a pointer with no promise of `restrict` may lead to from outside. */
static struct map find_shared(struct activities *a)
{
    struct map shared = {0};
    const struct objects *all = &a->t->objects;
    EACH(i, all->memory)
        EACH(j, all->memory.at[i]->cells) {
            struct object *target = cell_target(all->memory.at[i]->cells.at[j]);
            if (target && is_external(all->memory.at[i]))
                map_add(all->arena, &shared, target);
        }
    EACH(i, all->memory)
        if (all->memory.at[i]->prefix && is_external(all->memory.at[i]))
            map_add(all->arena, &shared, all->memory.at[i]->prefix);
    const value_list *params = &a->p->functions.at[0]->body->params;
    EACH(i, *params) {
        unsigned index = (unsigned)(types_parameter(a->t, params->at[i]) - a->request->parameters);
        if (types_kinds(a->t, params->at[i]) & KIND_POINTER &&
            !a->request->parameters[index].unaliased &&
            !llvm_attribute(a->request->primal, index + 1, "noalias"))
            map_add(all->arena, &shared, types_pointee(a->t, params->at[i]).object);
    }
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body)
            for (unsigned j = 0;
                 op->code == LLVMCall && !op->callee && j < op->in.count + op->out.count; j++) {
                struct value *value =
                    j < op->in.count ? op->in.at[j] : op->out.at[j - op->in.count];
                bool unseen = call_sort(op) == CALL_UNKNOWN || call_sort(op) == CALL_INDIRECT;
                if (unseen && llvm_is_pointer(value->type))
                    map_add(all->arena, &shared, types_pointee(a->t, value).object);
            }
    return shared;
}

/* A container allocates nothing when it is empty, so its pointer may be null instead. */
static struct op *maker(struct value *address)
{
    struct value *base = ir_base(address);
    for (struct op *branch; (branch = ir_defined_by(base, OP_IF));) {
        struct value *x = branch->arm[0]->yields.at[base->position],
                     *y = branch->arm[1]->yields.at[base->position];
        bool first = ir_is_zero(y) || ir_is_undefined(y);
        if (!first && !ir_is_zero(x) && !ir_is_undefined(x))
            return NULL;
        base = first ? x : y;
    }
    return base->def;
}

static struct op *only_allocation(const struct object *object)
{
    struct op *found = maker(object->addresses.at[0]);
    EACH(i, object->addresses)
        if (maker(object->addresses.at[i]) != found)
            return NULL;
    return found && (found->code == LLVMAlloca || call_is(found, MODEL_ALLOCATE)) ? found : NULL;
}

static struct access primal_access(struct activities *a, struct value *address)
{
    struct place place = types_pointee(a->t, address);
    return (struct access){PLANE_PRIMAL, place.object, place.offset};
}

static void classify_op(struct activities *a, struct op *op)
{
    const struct region *entry = a->p->functions.at[0]->body;
    if (ir_address(op))
        op->access = primal_access(a, ir_address(op));
    else if (written_address(op) || is_memory_set(op) || call_is(op, MODEL_FREE))
        op->access = primal_access(a, op->in.at[0]);
    else if (op->code == LLVMAlloca || call_is(op, MODEL_ALLOCATE))
        op->access = primal_access(a, op->out.at[0]);
    bool opaque = op->code == LLVMCall && !op->callee && !op->pure && !op->access.object;
    for (unsigned i = 0; opaque && i < op->in.count; i++)
        if (llvm_is_pointer(op->in.at[i]->type) && !op->in.at[i]->constant)
            PUSH(a->p->arena, op->arguments, types_pointee(a->t, op->in.at[i]).object);
    if (is_memory_copy(op))
        op->source_access = primal_access(a, op->in.at[1]);
    if (op->code == LLVMAlloca)
        op->access.object->transient |=
            op->region != entry || !op->in.at[0]->constant || a->request->mode == MODE_SPLIT;
    if (ir_calls(op, "adcc_tape_allocate") || (op->access.object && call_writes_unseen(op)))
        op->access.object->transient = true;
    /* The mirror that an exchange loads follows it, as if it were not overwritten. */
    if (is_exchange(op) && activity_kinds(a, op->out.at[0]) & ~KIND_REAL)
        op->access.object->transient = true;
    if (call_frees_later(op))
        types_pointee(a->t, op->in.at[2]).object->transient = true;
}

void memory_classify(struct activities *a)
{
    EACH(i, a->p->functions)
        WALK(op, a->p->functions.at[i]->body)
            classify_op(a, op);
    struct map shared = find_shared(a);
    unsigned groups = GROUP_EXTERNAL;
    EACH(i, a->t->objects.memory) {
        struct object *object = a->t->objects.memory.at[i];
        if (object->merged.object || !object->addresses.count)
            continue;
        bool restricted =
            !map_get(&shared, object) && !object->globals.count && !(object->reach & REACH_LIBRARY);
        object->group = is_external(object) && !restricted ? GROUP_EXTERNAL : ++groups;
        object->allocation = object->reach ? NULL : only_allocation(object);
    }
}
