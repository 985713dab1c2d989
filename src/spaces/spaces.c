#include "spaces/spaces.h"

#include "fixed/fixed.h"
#include "job.h"
#include "spaces/device.h"
#include "spaces/julia.h"
#include "spaces/roots.h"

#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool mentions_julia(LLVMValueRef function)
{
    bool managed = julia_is_managed(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        managed |= julia_is_managed(LLVMTypeOf(LLVMGetParam(function, i)));
    return managed || starts_with(llvm_name(function), "julia.");
}

enum platform spaces_platform(LLVMModuleRef module)
{
    if (starts_with(LLVMGetTarget(module), "nvptx"))
        return PLATFORM_NVPTX;
    if (starts_with(LLVMGetTarget(module), "amdgcn"))
        return PLATFORM_AMDGPU;
    if (strstr(LLVMGetDataLayoutStr(module), "ni:10:11:12:13"))
        return PLATFORM_JULIA;
    EACH_FUNCTION(function, module)
        if (mentions_julia(function))
            return PLATFORM_JULIA;
    return PLATFORM_HOST;
}

unsigned space_of(LLVMTypeRef type)
{
    return llvm_is_pointer(type) ? LLVMGetPointerAddressSpace(llvm_scalar_type(type)) : 0;
}

bool spaces_use_tape(const struct program *p)
{
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            EACH(j, op->in)
                if (op->in.at[j] == p->functions.at[i]->tape)
                    return true;
    return false;
}

/* Whether adcc can tell which objects the managed pointer may be derived from. */
static bool is_traceable(const struct value *pointer)
{
    const struct op *op = pointer->def;
    unsigned space = space_of(pointer->type);
    if (llvm_lanes(pointer->type) > 1)
        return false;
    if (space == SPACE_TRACKED || pointer->constant)
        return true;
    if (!op)
        return pointer->region->owner || space == SPACE_DERIVED;
    return op->arm[0] || op->code == LLVMGetElementPtr || op->code == LLVMAddrSpaceCast ||
           op->code == LLVMBitCast || op->code == LLVMSelect || op->code == LLVMFreeze ||
           julia_op(op) == JULIA_LOADED;
}

static void follow_rules(struct program *p, enum platform platform)
{
    if (!p->spaces)
        p->spaces = NEW(p->arena, struct spaces);
    p->spaces->platform = platform;
}

static const char *check_values(struct program *p, const value_list *values)
{
    EACH(i, *values) {
        const struct value *value = values->at[i];
        unsigned space = space_of(value->type);
        bool of_device = space == SPACE_GLOBAL || (space >= SPACE_SHARED && space <= SPACE_LOCAL);
        if (!space || (of_device && device_is_target(p->module)))
            continue;
        if (!julia_is_managed(value->type) || device_is_target(p->module))
            return arena_printf(p->arena, "it uses address space %u, whose rules are not known",
                                space);
        follow_rules(p, PLATFORM_JULIA);
        if (!is_traceable(value))
            return arena_printf(p->arena,
                                "a pointer in address space %u is loaded, returned, passed or put "
                                "in a vector, which hides the object that keeps it alive",
                                space);
    }
    return NULL;
}

/* These keep addresses or tapes in ways of their own. */
static const char *host_feature(const struct job *job)
{
    EACH(i, job->p->functions)
        WALK(op, job->p->functions.at[i]->body)
            if (op->forks)
                return "OpenMP";
    return job->request->width > 1      ? "vector mode"
           : job->request->replays      ? "checkpointing"
           : fixed_points_exist(job->p) ? "a fixed-point loop"
                                        : NULL;
}

const char *spaces_admit(const struct job *job)
{
    struct program *p = job->p;
    const char *triple = LLVMGetTarget(p->module), *objection = NULL;
    if (starts_with(triple, "spir") || starts_with(triple, "r600"))
        return arena_printf(p->arena, "device code for '%s' is not supported", triple);
    if (device_is_target(p->module)) {
        follow_rules(p, spaces_platform(p->module));
        if ((objection = device_admit(job)))
            return objection;
    }
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if ((objection = check_values(p, &op->in)) || (objection = check_values(p, &op->out)))
                return objection;
    const char *feature = p->spaces ? host_feature(job) : NULL;
    return feature
               ? arena_printf(p->arena, "%s is not supported with collected objects or on a device",
                              feature)
               : NULL;
}

/* Julia keeps an object alive as far as the last use of a pointer into it. */
static void use_after(struct program *p, struct op *op, struct value *pointer)
{
    struct builder b = build_after(p, op);
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(p->context), &pointer->type, 1, false);
    const char *name = arena_printf(p->arena, "adcc.gc.use.p%u", space_of(pointer->type));
    build_call(&b, llvm_declare(p->module, name, type), &pointer, 1);
}

/* The functions of runtime/ take plain pointers. */
static void pass_plain_pointers(struct program *p, struct op *op)
{
    for (unsigned i = 0; i + 1 < op->in.count; i++) {
        struct value *pointer = op->in.at[i];
        if (!space_of(pointer->type))
            continue;
        op->in.at[i] = roots_bare_address(p, pointer);
        use_after(p, op, pointer);
    }
}

static const char *lower_op(struct program *p, struct op *op)
{
    bool converts = op->code == LLVMPtrToInt || op->code == LLVMIntToPtr;
    if (converts && !op->verbatim &&
        (julia_is_managed(op->in.at[0]->type) || julia_is_managed(op->out.at[0]->type)))
        return "the shadow of a reference to a collected object would pass through an integer";
    if (op->code == OP_ZERO || op->code == OP_COPY || op->code == OP_DRAIN)
        pass_plain_pointers(p, op);
    return NULL;
}

const char *spaces_lower(struct job *job)
{
    struct program *p = job->p;
    const char *objection = NULL;
    if (!p->spaces)
        return NULL;
    if (job->boundary.uses_table)
        return "active data is stored in memory that has no shadow, has no known size or changes "
               "its type, which is supported only for plain host code";
    if (device_is_target(p->module))
        return device_lower(job);
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body)
            if (p->functions.at[i]->active && (objection = lower_op(p, op)))
                return objection;
    if (roots_finish(p) && (job->request->mode == MODE_SPLIT || job->request->nested))
        return "its tape holds collected objects, which nothing would keep alive in split mode or "
               "under a further derivative";
    return NULL;
}

void spaces_resolve(struct scratch *s)
{
    (device_is_target(s->host) ? device_resolve : julia_resolve)(s);
}

void spaces_finish(struct scratch *s)
{
    enum platform platform = spaces_platform(s->host);
    EACH_FUNCTION(function, s->module)
        if (platform != PLATFORM_HOST && !LLVMIsDeclaration(function) &&
            !scratch_original(s, function))
            (platform == PLATFORM_JULIA ? julia_finish : device_finish)(s, function);
}
