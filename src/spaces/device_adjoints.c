/* Between two barriers, what one thread writes no other touches. So the reverse of a store needs no
 * care. Many threads may read one address, though, and then all add to its adjoint. */
#include "spaces/device.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "job.h"
#include "runtime/device.h"

/* The sums into memory that may overlap. */
struct group {
    const struct op *address; /* the getelementptr of the first */
    bool contested;
};

struct sharer {
    struct program *p;
    bool kernel;
    struct map stack, heap; /* the objects that are allocated there */
    struct map varying;     /* value -> itself if it varies, else the sharer */
    struct map groups;
};

static bool is_thread_number(const struct op *op)
{
    return ir_calls(op, "llvm.nvvm.read.ptx.sreg.tid.x") ||
           ir_calls(op, "llvm.amdgcn.workitem.id.x");
}

static bool varies(struct sharer *s, struct value *value);

static bool find_varying(struct sharer *s, const struct value *value)
{
    const struct op *op = value->def ? value->def : value->region->owner;
    if (!op)
        return !s->kernel && !llvm_is_pointer(value->type);
    if (op->code == OP_LOOP)
        return value->position && (varies(s, op->in.at[value->position]) ||
                                   varies(s, op->arm[0]->yields.at[value->position]));
    if (is_thread_number(op) || ir_calls(op, "llvm.nvvm.read.ptx.sreg.laneid") ||
        (!ir_is_pure(op) && op->code != LLVMLoad))
        return true;
    EACH(i, op->in)
        if (varies(s, op->in.at[i]))
            return true;
    return false;
}

/* A guess at whether the lanes of a warp differ in the value. The run checks it. */
static bool varies(struct sharer *s, struct value *value)
{
    if (value->constant)
        return false;
    if (!map_get(&s->varying, value)) {
        map_put(s->p->arena, &s->varying, value, s);
        if (find_varying(s, value))
            map_put(s->p->arena, &s->varying, value, value);
    }
    return map_get(&s->varying, value) == value;
}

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
        return op && is_thread_number(op);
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

/* Whether the sum goes to the thread's own element of an array that is the same in all threads. */
static bool goes_to_own_element(const struct sharer *s, const struct op *sum)
{
    const struct op *address = ir_defined_by(sum->in.at[1], LLVMGetElementPtr);
    if (!address || !address->verbatim || address->in.count != 2)
        return false;
    const struct value *base = address->in.at[0];
    while (ir_defined_by(base, LLVMAddrSpaceCast))
        base = base->def->in.at[0];
    return (base->constant || (!base->def && !base->region->owner && s->kernel)) &&
           LLVMABISizeOfType(s->p->layout, LLVMGetGEPSourceElementType(address->source)) >=
               ir_bytes(s->p, sum->in.at[0]->type) &&
           is_coordinate(address->in.at[1], is_only_shared(sum->access.object));
}

/* Shadows from the caller may overlap, even those of `restrict` arguments that are only read. */
static struct group *group_of(struct sharer *s, const struct object *object)
{
    const void *key = is_only_shared(object) ? (const void *)object : s;
    if (!map_get(&s->groups, key))
        map_put(s->p->arena, &s->groups, key, NEW(s->p->arena, struct group));
    return map_get(&s->groups, key);
}

static void note_sum(struct sharer *s, const struct op *sum)
{
    struct group *group = group_of(s, sum->access.object);
    const struct op *address = sum->in.at[1]->def;
    group->contested |= !goes_to_own_element(s, sum);
    if (group->contested || !group->address)
        group->address = address;
    else
        group->contested = address->in.at[0] != group->address->in.at[0] ||
                           LLVMGetGEPSourceElementType(address->source) !=
                               LLVMGetGEPSourceElementType(group->address->source);
}

static void add_atomically(struct sharer *s, struct op *sum)
{
    struct builder b = build_before(s->p, sum);
    struct value *amount = sum->in.at[0], *address = sum->in.at[1];
    LLVMTypeRef lane = llvm_scalar_type(amount->type);
    const struct object *object = sum->access.object;
    bool local =
        !space_of(address->type) && (map_get(&s->stack, object) || (!s->kernel && object->reach));
    unsigned known =
        (local ? ADDRESS_MAY_BE_LOCAL : 0) | (varies(s, address) ? 0 : ADDRESS_LOOKS_UNIFORM);
    unsigned width = ir_bytes(s->p, lane);
    sum->atomic = true;
    if (s->p->spaces->platform == PLATFORM_AMDGPU || !known)
        return;
    if (width != sizeof(float) && width != sizeof(double)) {
        if (local)
            s->p->spaces->objection = "a 16-bit adjoint may be in local memory or elsewhere";
        return;
    }
    for (unsigned i = 0; i < llvm_lanes(amount->type); i++)
        build_runtime(&b,
                      width == sizeof(float) ? "adcc_device_add_float" : "adcc_device_add_double",
                      VALUES(build_slice(&b, amount, (int)i, lane),
                             build_offset(&b, device_generic(&b, address),
                                          build_size(&b, (uint64_t)i * width)),
                             build_size(&b, known)));
    ir_remove(sum);
}

/* A launch in two or three dimensions repeats the x coordinates. */
static void add_as_owner(struct sharer *s, struct op *sum, struct value **linear)
{
    if (!*linear) {
        struct builder start = build_at_start(s->p, s->p->functions.at[0]->body);
        struct value *answer =
            build_runtime(&start, "adcc_device_is_linear", VALUES(device_flavour(&start)));
        *linear = build_compare(&start, LLVMIntNE, answer, build_size(&start, 0));
    }
    struct builder b = build_before(s->p, sum);
    struct op *branch = build_if(&b, *linear);
    for (unsigned i = 0; i < 2; i++) {
        b = build_at_end(&b, branch->arm[i]);
        build_clone(&b, sum)->atomic = i;
    }
    ir_remove(sum);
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
        s->p->spaces->objection = "a copy from memory that threads share is of untyped bytes, or "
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

void device_share_adjoints(struct job *job)
{
    struct program *p = job->p;
    if (!device_is_target(p->module))
        return;
    struct sharer s = {.p = p, .kernel = device_is_kernel(job->request->primal)};
    struct region *body = p->functions.at[0]->body;
    VEC(struct op *) drains = {0}, sums = {0};
    bool has_barrier = false;
    WALK(op, body) {
        has_barrier |= device_is_barrier(op);
        if (op->access.object && (op->code == LLVMAlloca || call_is(op, MODEL_ALLOCATE)))
            map_add(p->arena, op->code == LLVMAlloca ? &s.stack : &s.heap, op->access.object);
    }
    WALK(op, body)
        if (op->code == LLVMLoad)
            settle_load(&s, op, has_barrier);
        else if (op->code == OP_DRAIN && !is_private(&s, op->source_access.object))
            PUSH(p->arena, drains, op);
    EACH(i, drains)
        expand_drain(&s, drains.at[i]);
    WALK(op, body)
        if (op->code == OP_ACCUMULATE && op->access.object && !is_private(&s, op->access.object) &&
            space_of(op->in.at[1]->type) != SPACE_LOCAL) {
            note_sum(&s, op);
            PUSH(p->arena, sums, op);
        }
    struct value *linear = NULL;
    EACH(i, sums)
        if (is_constant_memory(sums.at[i]->in.at[1]))
            p->spaces->objection = "an adjoint would be added to constant memory";
        else if (group_of(&s, sums.at[i]->access.object)->contested)
            add_atomically(&s, sums.at[i]);
        else
            add_as_owner(&s, sums.at[i], &linear);
}
