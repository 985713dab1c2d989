/* What device code may hold, and the form in which it leaves. Threads meet only at barriers, each
 * of which the reverse sweep repeats. Whatever else might order them is refused. */
#include "spaces/device.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "job.h"
#include "prepare/import.h"

#include <string.h>

static const char stand_in_prefix[] = "adcc.device.";

bool device_is_block_barrier(const struct op *op)
{
    return ir_calls(op, "llvm.nvvm.barrier.cta.sync.") ||
           ir_calls(op, "llvm.nvvm.barrier.cta.red.") || ir_calls(op, "llvm.amdgcn.s.barrier");
}

bool device_is_barrier(const struct op *op)
{
    return device_is_block_barrier(op) || ir_calls(op, "llvm.nvvm.bar.warp.sync") ||
           ir_calls(op, "llvm.amdgcn.wave.barrier");
}

bool device_is_thread_number(const struct op *op)
{
    return ir_calls(op, "llvm.nvvm.read.ptx.sreg.tid.x") ||
           ir_calls(op, "llvm.amdgcn.workitem.id.x");
}

bool device_is_shuffle(const struct op *op)
{
    return ir_calls(op, stand_in_prefix);
}

struct value *device_flavour(struct builder *b)
{
    return build_size(b, b->p->spaces->platform == PLATFORM_AMDGPU);
}

struct value *device_generic(struct builder *b, struct value *pointer)
{
    return build_cast(b, LLVMAddrSpaceCast, pointer, b->p->ptr);
}

static bool reaches_other_blocks(const struct program *p, LLVMValueRef fence)
{
    static const char *const narrow[] = {
        "singlethread", "block", "workgroup", "workgroup-one-as", "wavefront", "wavefront-one-as",
    };
    for (size_t i = 0; i < COUNT(narrow); i++)
        if (LLVMGetAtomicSyncScopeID(fence) ==
            LLVMGetSyncScopeID(p->context, narrow[i], strlen(narrow[i])))
            return false;
    return true;
}

/* Whether a call of which nothing is known might make threads wait for each other. */
static bool may_synchronize(const struct op *call)
{
    size_t length = 0;
    LLVMValueRef callee = LLVMGetCalledValue(call->source);
    const char *name =
        LLVMIsAInlineAsm(callee) ? LLVMGetInlineAsmAsmString(callee, &length) : llvm_name(callee);
    if (LLVMIsAInlineAsm(callee) || (call->target && LLVMGetIntrinsicID(call->target)))
        return strstr(name, "bar") || strstr(name, "fence");
    return call_may_write(call) && strncmp(name, "__nv_", strlen("__nv_")) != 0 &&
           strncmp(name, "__ocml_", strlen("__ocml_")) != 0;
}

static const char *check_ordering(const struct program *p, const struct op *op)
{
    if (op->code == LLVMFence && reaches_other_blocks(p, op->source))
        return "a fence orders memory between blocks, which the reverse sweep cannot do backwards";
    bool unseen =
        op->code == LLVMCall && (call_sort(op) == CALL_UNKNOWN || call_sort(op) == CALL_INDIRECT);
    if (unseen && may_synchronize(op))
        return arena_printf(p->arena, "%s may synchronise threads in a way that cannot be reversed",
                            op->target ? arena_printf(p->arena, "'%s'", llvm_name(op->target))
                                       : "inline assembly or an indirect call");
    if (op->region->function->id && (device_is_barrier(op) || device_is_shuffle(op)))
        return "a recursive function or an indirect call holds a barrier or a shuffle";
    return NULL;
}

/* A GPU stops waiting for a thread that has returned. In a gradient that thread would instead turn
 * back, and meet the others at the wrong barrier. That is harmless only if it has passed none. */
static bool barriers_diverge(const struct job *job)
{
    struct map varying =
        device_find_varying(job->p, AMONG_BLOCK, device_is_kernel(job->request->primal));
    const struct region *first = NULL;
    WALK(op, job->p->functions.at[0]->body) {
        if (!device_is_block_barrier(op))
            continue;
        const struct region *region = op->region;
        while (region->owner && !device_diverges(&varying, region->owner))
            region = ir_parent(region);
        if ((first && region != first) || (region->owner && region->loop_depth))
            return true;
        first = region;
    }
    return false;
}

const char *device_admit(const struct job *job)
{
    const struct program *p = job->p;
    const char *objection = NULL;
    if (job->request->mode == MODE_SPLIT || job->request->nested)
        return "split mode and derivatives of derivatives are not supported on a device";
    if (LLVMPointerSize(p->layout) != sizeof(uint64_t))
        return "32-bit devices are not supported";
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body) {
            if (op->code == LLVMAlloca && space_of(op->out.at[0]->type) &&
                (op->region->owner || !op->in.at[0]->constant))
                return "a stack array of a size that only the run knows is not supported on AMDGPU";
            if (job->request->mode != MODE_TANGENT && (objection = check_ordering(p, op)))
                return objection;
        }
    return job->request->mode != MODE_TANGENT && barriers_diverge(job)
               ? "some threads of a block may pass one barrier and skip another"
               : NULL;
}

void device_resolve(struct scratch *s)
{
    bool amd = spaces_platform(s->host) == PLATFORM_AMDGPU;
    EACH_FUNCTION(function, s->module) {
        const char *name = llvm_name(function);
        if (strncmp(name, stand_in_prefix, strlen(stand_in_prefix)) == 0)
            name = arena_printf(s->arena, "adcc_device_%s", name + strlen(stand_in_prefix));
        else if (strcmp(name, "adcc_stop") == 0)
            name = amd ? "adcc_device_stop_amdgpu" : "adcc_device_stop_nvptx";
        else
            continue;
        LLVMReplaceAllUsesWith(
            function, import_function(LLVMGetNamedFunction(s->runtime, name), s->entries.at[0]));
    }
}

static void build_fence(LLVMBuilderRef builder, LLVMValueRef before, LLVMAtomicOrdering ordering,
                        const char *scope)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(before));
    LLVMPositionBuilderBefore(builder, before);
    LLVMBuildFenceSyncScope(builder, ordering, LLVMGetSyncScopeID(context, scope, strlen(scope)),
                            "");
}

/* AMDGPU's barriers order execution alone. */
static void add_fences(LLVMBuilderRef builder, LLVMValueRef call)
{
    const char *name = llvm_name(LLVMGetCalledValue(call));
    const char *scope = strcmp(name, "llvm.amdgcn.s.barrier") == 0      ? "workgroup"
                        : strcmp(name, "llvm.amdgcn.wave.barrier") == 0 ? "wavefront"
                                                                        : NULL;
    if (scope && !LLVMIsAFenceInst(LLVMGetPreviousInstruction(call)))
        build_fence(builder, call, LLVMAtomicOrderingRelease, scope);
    if (scope && !LLVMIsAFenceInst(LLVMGetNextInstruction(call)))
        build_fence(builder, LLVMGetNextInstruction(call), LLVMAtomicOrderingAcquire, scope);
}

void device_finish(struct scratch *s, LLVMValueRef function)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(s->module));
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "convergent");
    llvm_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
    if (!llvm_attribute(function, LLVMAttributeFunctionIndex, "noinline"))
        llvm_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            if (LLVMIsACallInst(instruction))
                add_fences(builder, instruction);
    LLVMDisposeBuilder(builder);
}
