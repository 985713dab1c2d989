/* Where a thread keeps its tape, and how the shadows of shared memory start. A record of a fixed
 * size outside all loops is a stack slot, which LLVM may turn into registers. The rest comes from
 * one local array if its size has a small bound, and else from the caller's buffer. */
#include "spaces/device.h"

#include "ir/build.h"
#include "ir/simplify.h"
#include "job.h"

enum { MOST_BOUNDED_BYTES = 1 << 14, UNBOUNDED_BYTES = 1 << 11, RANGE_BYTES = 16, SLOT_ALIGN = 16 };

static const char buffer_name[] = "adcc_device_tape";

static struct value *build_slot(struct builder *b, uint64_t bytes, unsigned align)
{
    struct value *slot = build_value(b, LLVMAlloca, b->p->ptr, VALUES(build_size(b, bytes)));
    slot->def->align = MAX(align, (unsigned)SLOT_ALIGN);
    return slot;
}

/* What the reservation takes over the whole sweep; above MOST_BOUNDED_BYTES if that is not known.
 */
static uint64_t bound_of(const struct op *reserve)
{
    int64_t bytes, trips;
    if (!ir_integer(reserve->in.at[0], &bytes) || bytes < 0 || bytes > MOST_BOUNDED_BYTES)
        return MOST_BOUNDED_BYTES + 1;
    bytes = (bytes + 7) / 8 * 8 + (reserve->align > 8 ? reserve->align : 0);
    for (const struct region *r = reserve->region; r; r = ir_parent(r)) {
        if (!ir_is_loop_body(r))
            continue;
        if (!r->owner->counted || !ir_integer(r->owner->in.at[0], &trips) || trips < 0 ||
            trips > MOST_BOUNDED_BYTES || (bytes *= trips) > MOST_BOUNDED_BYTES)
            return MOST_BOUNDED_BYTES + 1;
    }
    return (uint64_t)bytes;
}

static struct value *open_tape(const struct job *job, struct builder *start, uint64_t bound)
{
    struct program *p = job->p;
    struct value *tape = build_slot(start, RANGE_BYTES, SLOT_ALIGN);
    LLVMValueRef buffer = LLVMGetNamedGlobal(p->module, buffer_name);
    if (bound > MOST_BOUNDED_BYTES && buffer) {
        build_runtime(
            start, "adcc_device_open_share",
            VALUES(tape, device_generic(start, ir_constant(p, buffer)), device_flavour(start)));
        return tape;
    }
    if (bound > MOST_BOUNDED_BYTES) {
        bound = UNBOUNDED_BYTES;
        diag_report(p->diag, DIAG_ADVICE, job->request->primal,
                    "the tape of '%s' has no fixed size, and a thread stops if it needs more than "
                    "%d bytes; define '%s' to give it a buffer",
                    diag_name(p->arena, job->request->primal), UNBOUNDED_BYTES, buffer_name);
    }
    build_runtime(start, "adcc_device_open",
                  VALUES(tape, build_slot(start, bound, SLOT_ALIGN), build_size(start, bound)));
    return tape;
}

static void place_tape(const struct job *job)
{
    struct program *p = job->p;
    struct function *entry = p->functions.at[0];
    VEC(struct op *) repeated = {0};
    uint64_t bound = 0;
    WALK(op, entry->body) {
        int64_t bytes;
        if (op->code != OP_RESERVE)
            continue;
        if (!op->region->loop_depth && ir_integer(op->in.at[0], &bytes) &&
            bound_of(op) <= MOST_BOUNDED_BYTES) {
            struct builder start = build_at_start(p, entry->body);
            ir_replace(op->out.at[0], build_slot(&start, (uint64_t)bytes, op->align));
            continue;
        }
        bound += bound_of(op);
        PUSH(p->arena, repeated, op);
    }
    struct builder start = build_at_start(p, entry->body);
    struct value *tape = repeated.count ? open_tape(job, &start, bound) : NULL;
    EACH(i, repeated) {
        struct op *op = repeated.at[i];
        struct builder b = build_before(p, op);
        ir_replace(op->out.at[0],
                   build_runtime(&b, "adcc_device_reserve",
                                 VALUES(tape, op->in.at[0], build_size(&b, op->align))));
    }
    ir_simplify(p, entry);
}

static bool has_block_barrier(const struct function *entry)
{
    WALK(op, entry->body)
        if (device_is_block_barrier(op))
            return true;
    return false;
}

/* A device function first waits for its last call to be over, and learns whether some threads have
 * left the kernel. Only one that has a barrier is sure to be called by all the rest. */
static const char *clear_shared_shadows(const struct job *job)
{
    struct program *p = job->p;
    const llvm_list *shadows = &job->boundary.globals;
    bool kernel = device_is_kernel(job->request->primal);
    if (!shadows->count)
        return NULL;
    if (!kernel && !has_block_barrier(p->functions.at[0]))
        return "it keeps active data in shared memory but has no barrier, so the shadow cannot be "
               "cleared; pass the memory and its shadow as arguments";
    struct builder b = build_at_start(p, p->functions.at[0]->body);
    struct value *amd = device_flavour(&b);
    struct value *all =
        kernel ? build_size(&b, 1) : build_runtime(&b, "adcc_device_meet", VALUES(amd));
    EACH(i, *shadows) {
        LLVMValueRef shadow = shadows->at[i];
        LLVMTypeRef type = LLVMGlobalGetValueType(shadow);
        if (space_of(LLVMTypeOf(shadow)) != SPACE_SHARED)
            return "it keeps active data in a variable that all blocks share, whose shadow no "
                   "thread can clear; pass the memory and its shadow as arguments";
        LLVMSetInitializer(shadow, LLVMGetUndef(type));
        build_runtime(&b, "adcc_device_clear",
                      VALUES(device_generic(&b, ir_constant(p, shadow)),
                             build_size(&b, LLVMABISizeOfType(p->layout, type)), all, amd));
    }
    build_runtime(&b, "adcc_device_meet", VALUES(amd));
    return NULL;
}

static bool is_signalled(const struct op *op)
{
    LLVMValueRef access = op->source;
    return (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) &&
           (LLVMGetVolatile(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic);
}

const char *device_check_linear(const struct job *job, const struct op *op)
{
    if (op->linear && is_signalled(op))
        return "threads exchange active data through volatile or atomic accesses; use barriers or "
               "shuffles";
    if (op->linear && op->code == LLVMLoad && !llvm_is_float(op->out.at[0]->type) &&
        job->request->mode != MODE_TANGENT)
        return "nothing tells the type of bytes that it copies; compile with -g";
    return NULL;
}

static const char *lower_op(const struct job *job, struct op *op)
{
    struct builder b = build_before(job->p, op);
    bool segment = op->code == OP_ZERO || op->code == OP_COPY || op->code == OP_DRAIN;
    if (op->code == LLVMCall && op->callee && op->callee->active)
        return "recursion and indirect calls of active functions are not supported on a device";
    if (ir_calls(op, "adcc_digamma"))
        return "the derivative of the gamma function is not available on a device";
    for (unsigned i = 0; segment && i + 1 < op->in.count; i++)
        op->in.at[i] = device_generic(&b, op->in.at[i]);
    if (op->code == LLVMCall && op->pure && !op->verbatim)
        device_retarget_math(job->p, op);
    return device_check_linear(job, op);
}

const char *device_lower(struct job *job)
{
    struct program *p = job->p;
    const char *objection = p->spaces->objection;
    WALK(op, p->functions.at[0]->body)
        objection = objection ? objection : lower_op(job, op);
    if (objection)
        return objection;
    place_tape(job);
    if (spaces_use_tape(p))
        return "it frees memory that the reverse sweep needs, which is not supported on a device";
    return clear_shared_shadows(job);
}
