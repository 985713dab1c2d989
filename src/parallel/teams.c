/* Which code runs in a team of threads, and what of it is refused. */
#include "parallel/parallel.h"

#include "analysis/calls.h"
#include "parallel/mpi.h"
#include "support/names.h"

#include <string.h>

void parallel_lift_fork(struct program *p, struct op *call)
{
    bool conditional = ir_calls(call, "__kmpc_fork_call_if");
    unsigned first = 3 + conditional;
    if ((!conditional && !ir_calls(call, "__kmpc_fork_call")) || call->in.count < first ||
        LLVMIsAInvokeInst(call->source))
        return;
    LLVMValueRef body = LLVMIsAFunction(call->in.at[2]->constant);
    int64_t count;
    if (!body || LLVMIsDeclaration(body) || !ir_integer(call->in.at[1], &count) || count < 0 ||
        count > call->in.count - first || LLVMCountParams(body) != count + 2)
        return;
    value_list in = {0};
    for (unsigned i = 0; i < count + 2; i++) {
        PUSH(p->arena, in,
             i < 2 ? ir_constant(p, LLVMGetPoison(p->ptr)) : call->in.at[first + i - 2]);
        if (LAST(in)->type != LLVMTypeOf(LLVMGetParam(body, i)))
            return;
    }
    if (conditional)
        in.at[FORK_CONDITION] = call->in.at[3];
    call->in = in;
    call->target = body;
    call->forks = true;
}

static void mark_threaded(struct function *function)
{
    if (function->threaded)
        return;
    function->threaded = true;
    WALK(op, function->body)
        if (op->callee)
            mark_threaded(op->callee);
}

void parallel_find_threaded(struct program *p)
{
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (op->forks && op->callee && op->callee->active)
                mark_threaded(op->callee);
}

/* Whatever of the library has no model may run code of the program's, or hold threads back. */
static const char *unsupported_construct(struct arena *arena, const char *name)
{
    static const struct construct {
        const char *names, *what;
    } constructs[] = {
        {"__kmpc_omp_task* __kmpc_omp_wait_deps __kmpc_*taskgroup __kmpc_task*", "an OpenMP task"},
        {"__tgt_* __kmpc_*target* __kmpc_parallel_[56]* omp_target_*", "OpenMP offloading"},
        {"__kmpc_*teams* __kmpc_dist_*", "OpenMP's teams construct"},
        {"__kmpc_cancel*", "OpenMP cancellation"},
        {"__kmpc_doacross_*", "an OpenMP doacross loop"},
        {"__kmpc_copyprivate*", "OpenMP's copyprivate clause"},
        {"__kmpc_threadprivate*", "OpenMP's threadprivate directive"},
        {"__kmpc_fork_call*", "an OpenMP region whose body is out of sight"},
        {"GOMP_*", "OpenMP compiled for libgomp"},
        {"__kmpc_*", "this OpenMP construct"},
    };
    if (strncmp(name, "__", 2) != 0 && !strstr(name, "OMP_") && !strstr(name, "omp_"))
        return NULL;
    const struct construct *found = names_find(NAMES_INDEX(arena, constructs), name);
    return found ? arena_printf(arena, "%s is not supported ('%s')", found->what, name) : NULL;
}

/* Only the first thread's shadow of it would be cleared. */
static LLVMValueRef active_thread_local(struct activities *a, const struct op *op)
{
    EACH(i, op->in) {
        LLVMValueRef constant = op->in.at[i]->constant;
        LLVMValueRef global = constant ? LLVMIsAGlobalVariable(llvm_base_global(constant)) : NULL;
        if (global && LLVMIsThreadLocal(global) &&
            types_pointee(a->t, op->in.at[i]).object->needs_shadow)
            return global;
    }
    return NULL;
}

const char *parallel_refusal(struct activities *a, const struct op *op)
{
    struct arena *arena = a->p->arena;
    if (op->forks && !op->callee)
        return "a parallel region has a computed goto";
    if (op->forks && op->callee->active && a->request->nested)
        return "the derivative of a parallel region cannot be differentiated again";
    LLVMValueRef global = op->region->function->threaded ? active_thread_local(a, op) : NULL;
    if (global)
        return arena_printf(arena, "'%s' is threadprivate or thread-local, and holds active data",
                            diag_name(arena, global));
    const char *construct = op->code == LLVMCall && op->target && call_sort(op) == CALL_UNKNOWN
                                ? unsupported_construct(arena, llvm_name(op->target))
                                : NULL;
    return construct ? construct : mpi_refusal(a, op);
}
