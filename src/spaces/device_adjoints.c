/* Many threads may read one address, and then all add to its adjoint. They may also all store the
 * same value there, and then only one must take the adjoint. Both are atomic unless the address is
 * seen to be the thread's own. */
#include "spaces/device.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "ir/simplify.h"
#include "job.h"
#include "runtime/device.h"

/* The address base + offset + stride * (a thread's x coordinate). */
struct element {
    const struct value *base;
    int64_t offset;
    uint64_t stride;
};

/* Accesses to memory that may overlap. They are contested unless all go to one element. */
struct group {
    struct element element;
    bool contested;
};

typedef VEC(struct op *) op_list;

struct sharer {
    struct program *p;
    bool kernel;
    struct map stack, heap; /* the objects that are allocated there */
    struct map varying;
    struct map sums, takes; /* to groups */
    struct value *linear;
};

static const struct op *without_extension(const struct value *value)
{
    while (ir_defined_by(value, LLVMSExt) || ir_defined_by(value, LLVMZExt))
        value = value->def->in.at[0];
    return value->def;
}

static bool is_call_of(const struct value *value, const char *name)
{
    return without_extension(value) && ir_calls(without_extension(value), name);
}

static bool is_block_start(const struct value *value)
{
    const struct op *product = without_extension(value);
    for (unsigned i = 0; product && product->code == LLVMMul && i < 2; i++)
        if (is_call_of(product->in.at[i], "llvm.nvvm.read.ptx.sreg.ctaid.x") &&
            is_call_of(product->in.at[!i], "llvm.nvvm.read.ptx.sreg.ntid.x"))
            return true;
    return false;
}

/* Whether it is the thread's x coordinate: in its block, or else in the grid. */
static bool is_coordinate(const struct value *index, bool in_block)
{
    const struct op *op = without_extension(index);
    if (!op || in_block)
        return op && device_is_thread_number(op);
    for (unsigned i = 0; op->code == LLVMAdd && i < 2; i++)
        if (is_coordinate(op->in.at[i], true) && is_block_start(op->in.at[!i]))
            return true;
    return false;
}

static bool is_only_shared(const struct object *object)
{
    return !object->reach && object->globals.count == 1 &&
           space_of(LLVMTypeOf(object->globals.at[0])) == SPACE_SHARED;
}

static bool is_private(const struct sharer *s, const struct object *object)
{
    return object && map_get(&s->stack, object) && !map_get(&s->heap, object) && !object->reach &&
           !object->globals.count;
}

/* It has no base unless the array is the same in all threads, and the access stays in its element.
 */
static struct element element_of(const struct sharer *s, const struct op *access, LLVMTypeRef type)
{
    const struct op *step = ir_defined_by(ir_address(access), LLVMGetElementPtr);
    int64_t offset = 0;
    bool in_bytes =
        step && (!step->verbatim || LLVMGetGEPSourceElementType(step->source) == s->p->i8);
    if (in_bytes && ir_integer(step->in.at[1], &offset))
        step = ir_defined_by(step->in.at[0], LLVMGetElementPtr);
    if (!step || !step->verbatim || step->in.count != 2)
        return (struct element){0};
    const struct value *base = step->in.at[0];
    while (ir_defined_by(base, LLVMAddrSpaceCast))
        base = base->def->in.at[0];
    uint64_t stride = LLVMABISizeOfType(s->p->layout, LLVMGetGEPSourceElementType(step->source));
    bool own = (base->constant || (!base->def && !base->region->owner && s->kernel)) &&
               stride >= ir_bytes(s->p, type) &&
               is_coordinate(step->in.at[1], is_only_shared(access->access.object));
    return (struct element){own ? base : NULL, offset, stride};
}

/* Arguments that are only read may overlap, even with `restrict`, and so may their shadows. */
static struct group *group_of(struct sharer *s, const struct op *access)
{
    const struct object *object = access->access.object;
    bool sum = access->code == OP_ACCUMULATE;
    struct map *groups = sum ? &s->sums : &s->takes;
    const void *key = !sum || is_only_shared(object) ? (const void *)object : s;
    if (!map_get(groups, key))
        map_put(s->p->arena, groups, key, NEW(s->p->arena, struct group));
    return map_get(groups, key);
}

static void join_group(struct sharer *s, const struct op *access)
{
    struct group *group = group_of(s, access);
    struct element old = group->element;
    struct element new =
        element_of(s, access, (access->out.count ? access->out : access->in).at[0]->type);
    group->contested |=
        !new.base || (old.base && (old.base != new.base || old.offset != new.offset ||
                                   old.stride != new.stride));
    group->element = new;
}

/* A launch in two or three dimensions repeats the x coordinates. */
static struct value *is_owner(struct sharer *s, const struct op *access)
{
    struct builder start = build_at_start(s->p, s->p->functions.at[0]->body);
    if (group_of(s, access)->contested)
        return build_size(&start, 0);
    if (!s->linear)
        s->linear = build_runtime(&start, "adcc_device_is_linear", VALUES(device_flavour(&start)));
    return s->linear;
}

/* AMDGPU's code generator finds these out for itself. */
static unsigned address_facts(const struct sharer *s, const struct op *access)
{
    const struct object *object = access->access.object;
    const struct value *address = ir_address(access);
    bool local =
        !space_of(address->type) && (map_get(&s->stack, object) || (!s->kernel && object->reach));
    if (s->p->spaces->platform == PLATFORM_AMDGPU)
        return 0;
    return (local ? ADDRESS_MAY_BE_LOCAL : 0) |
           (map_get(&s->varying, address) ? 0 : ADDRESS_LOOKS_UNIFORM);
}

/* Replaces the access by a call for each lane. A sum passes its amount; the load of an adjoint and
 * the store of zero after it get the adjoint back. */
static void share(struct sharer *s, struct op *access)
{
    bool sum = access->code == OP_ACCUMULATE;
    struct value *data = sum ? access->in.at[0] : access->out.at[0], *taken = NULL;
    LLVMTypeRef lane = llvm_scalar_type(data->type);
    unsigned width = ir_bytes(s->p, lane), lanes = llvm_lanes(data->type);
    if (width != sizeof(float) && width != sizeof(double)) {
        s->p->spaces->objection = "16-bit floats are active in memory that threads share";
        return;
    }
    const char *name = arena_printf(s->p->arena, "adcc_device_%s_%s", sum ? "add" : "take",
                                    width == sizeof(float) ? "float" : "double");
    struct value *owner = is_owner(s, access);
    struct builder b = build_before(s->p, access);
    struct value *facts = build_size(&b, address_facts(s, access));
    for (unsigned i = 0; i < lanes; i++) {
        struct value *at = build_offset(&b, device_generic(&b, ir_address(access)),
                                        build_size(&b, (uint64_t)i * width));
        if (sum) {
            build_runtime(&b, name, VALUES(build_slice(&b, data, (int)i, lane), at, facts, owner));
            continue;
        }
        struct value *part = build_runtime(&b, name, VALUES(at, facts, owner));
        taken = lanes == 1 ? part
                           : build_value(&b, LLVMInsertElement, data->type,
                                         VALUES(taken ? taken : build_zero(&b, data->type), part,
                                                build_size(&b, i)));
    }
    if (!sum) {
        ir_replace(data, taken);
        ir_remove(access->next);
    }
    ir_remove(access);
}

/* Whether it is the first half of the transpose of a store. */
static bool takes_adjoint(const struct op *load)
{
    const struct op *store = load->next;
    return load->code == LLVMLoad && load->linear && llvm_is_float(load->out.at[0]->type) &&
           store && store->code == LLVMStore && store->in.at[1] == load->in.at[0] &&
           ir_is_zero(store->in.at[0]);
}

static struct value *linear_access(struct op *op, struct access access, unsigned width)
{
    op->linear = true;
    op->access = access;
    op->align = width;
    return op->out.count ? op->out.at[0] : NULL;
}

/* Makes the transpose of a copy a loop of sums, one for each float. */
static void expand_drain(struct sharer *s, struct op *drain)
{
    struct segment segment = drain->segment;
    struct builder b = build_before(s->p, drain);
    unsigned width = ir_bytes(s->p, segment.element);
    if (!llvm_is_float(segment.element) || segment.offset % width || segment.period % width ||
        (llvm_is_call(drain->source) && LLVMIsAMemMoveInst(drain->source))) {
        s->p->spaces->objection = "a copy in memory that threads share is of untyped bytes, or "
                                  "may overlap; copy the elements in a loop";
        return;
    }
    struct value *count = build_binary(&b, LLVMUDiv, drain->in.at[2], build_size(&b, width));
    b = build_when(&b, build_compare(&b, LLVMIntNE, count, build_size(&b, 0)));
    b = build_at_end(&b, build_loop(&b, count)->arm[0]);
    struct value *offset = build_binary(&b, LLVMMul, b.region->params.at[0], build_size(&b, width));
    struct value *start = build_size(&b, segment.offset);
    b = build_when(&b, build_compare(&b, LLVMIntUGE, offset, start));
    struct value *within = build_binary(&b, LLVMSub, offset, start);
    if (segment.period)
        within = build_binary(&b, LLVMURem, within, build_size(&b, segment.period));
    b = build_when(&b, build_compare(&b, LLVMIntULT, within, build_size(&b, segment.length)));
    struct value *to = build_offset(&b, drain->in.at[0], offset);
    struct value *taken =
        linear_access(build_load(&b, segment.element, to, 0)->def, drain->access, width);
    linear_access(build_store(&b, build_zero(&b, taken->type), to, 0), drain->access, width);
    struct value *from = build_offset(&b, drain->in.at[1], offset);
    linear_access(build_op(&b, OP_ACCUMULATE, VALUES(taken, from)), drain->source_access, width);
    ir_remove(drain);
}

static bool is_constant_memory(const struct value *address)
{
    while (ir_defined_by(address, LLVMGetElementPtr) || ir_defined_by(address, LLVMAddrSpaceCast))
        address = address->def->in.at[0];
    LLVMValueRef global = address->constant ? llvm_base_global(address->constant) : NULL;
    return space_of(global ? LLVMTypeOf(global) : address->type) == SPACE_CONSTANT;
}

/* Once a device function has passed its last barrier, its caller's other threads are free to
 * overwrite what it read before the first. */
static void settle_load(const struct sharer *s, struct op *load, bool has_barrier)
{
    if (load->linear || !load->region->undone_by || ir_has_effect(load))
        return;
    if (is_constant_memory(load->in.at[0]))
        load->reloadable = true;
    else if (has_barrier && !s->kernel && !is_private(s, load->access.object))
        load->reloadable = false;
}

static void share_accesses(struct sharer *s, struct region *body)
{
    op_list accesses = {0};
    s->varying = device_find_varying(s->p, AMONG_WARP, s->kernel);
    WALK(op, body)
        if ((op->code == OP_ACCUMULATE || takes_adjoint(op)) && op->access.object &&
            !is_private(s, op->access.object) && space_of(ir_address(op)->type) != SPACE_LOCAL) {
            join_group(s, op);
            PUSH(s->p->arena, accesses, op);
        }
    EACH(i, accesses) {
        if (is_constant_memory(ir_address(accesses.at[i])))
            s->p->spaces->objection = "an adjoint would be added to constant memory";
        share(s, accesses.at[i]);
    }
}

void device_share_adjoints(struct job *job)
{
    struct program *p = job->p;
    if (!device_is_target(p->module))
        return;
    struct sharer s = {.p = p, .kernel = device_is_kernel(job->request->primal)};
    struct region *body = p->functions.at[0]->body;
    op_list drains = {0};
    bool has_barrier = false;
    WALK(op, body) {
        p->spaces->objection =
            p->spaces->objection ? p->spaces->objection : device_check_linear(job, op);
        has_barrier |= device_is_barrier(op);
        if (op->access.object && (op->code == LLVMAlloca || call_is(op, MODEL_ALLOCATE)))
            map_add(p->arena, op->code == LLVMAlloca ? &s.stack : &s.heap, op->access.object);
    }
    WALK(op, body)
        if (op->code == LLVMLoad)
            settle_load(&s, op, has_barrier);
        else if (op->code == OP_DRAIN &&
                 !(is_private(&s, op->access.object) && is_private(&s, op->source_access.object)))
            PUSH(p->arena, drains, op);
    EACH(i, drains)
        expand_drain(&s, drains.at[i]);
    share_accesses(&s, body);
    ir_simplify(p, p->functions.at[0]);
}
