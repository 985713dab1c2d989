/* The names of the devices' maths functions, to libm's and back. */
#include "spaces/device.h"

#include <stdio.h>
#include <string.h>

static bool skip(const char **text, const char *prefix)
{
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (; *list; list += strcspn(list, " "), list += strspn(list, " "))
        if (strcspn(list, " ") == length && strncmp(list, word, length) == 0)
            return true;
    return false;
}

/* Returns the length of the stem, and moves `*name` to its start. */
static size_t find_stem(const char **name, bool single)
{
    if (skip(name, "llvm.nvvm."))
        return strcspn(*name, ".");
    /* AMDGPU's sin and cos take turns, not radians, and its log is to base 2. */
    if (skip(name, "llvm.amdgcn.")) {
        size_t length = strcspn(*name, ".");
        bool binary_log = is_listed("log", *name, length);
        *name = binary_log ? "lg2" : *name;
        return binary_log || is_listed("rcp rsq sqrt exp2", *name, length) ? length : 0;
    }
    if (skip(name, "__ocml_")) {
        skip(name, "native_");
        return strcspn(*name, "_");
    }
    if (!skip(name, "__nv_"))
        return 0;
    skip(name, "fast_");
    size_t length = strcspn(*name, "_");
    return length - (single && length && (*name)[length - 1] == 'f');
}

bool device_math_stem(LLVMValueRef function, char *stem, size_t size)
{
    static const struct {
        const char *names, *rule;
    } aliases[] = {
        {"add dadd", "fadd"},
        {"sub dsub", "fsub"},
        {"mul dmul", "fmul"},
        {"div ddiv fdivide", "fdiv"},
        {"rcp frcp drcp recip", "adcc_reciprocal"},
        {"saturate", "adcc_saturate"},
        {"fsqrt dsqrt", "sqrt"},
        {"rsq frsqrt", "rsqrt"},
        {"ex2", "exp2"},
        {"lg2", "log2"},
        {"pown", "powi"},
    };
    const char *name = llvm_name(function);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    size_t length = find_stem(&name, LLVMGetTypeKind(type) == LLVMFloatTypeKind);
    if (!length || length >= size || strstr(name, ".sat") || strstr(name, ".relu") ||
        strstr(name, ".abs") || strstr(name, ".xorsign"))
        return false;
    snprintf(stem, size, "%.*s", (int)length, name);
    for (size_t i = 0; i < COUNT(aliases); i++)
        if (is_listed(aliases[i].names, name, length))
            snprintf(stem, size, "%s", aliases[i].rule);
    return true;
}

void device_retarget_math(struct program *p, struct op *call)
{
    const char *name = llvm_name(call->target);
    LLVMTypeKind kind = LLVMGetTypeKind(call->out.at[0]->type);
    bool single = kind == LLVMFloatTypeKind, amd = p->spaces->platform == PLATFORM_AMDGPU;
    size_t length = skip(&name, "llvm.") ? strcspn(name, ".") : strlen(name) - single;
    if ((!single && kind != LLVMDoubleTypeKind) ||
        is_listed("sqrt fabs copysign rint fma fmuladd", name, length) ||
        (amd && single && is_listed("exp log", name, length)))
        return;
    const char *stem = amd && is_listed("powi", name, length) ? "pown" : name;
    const char *symbol =
        amd ? arena_printf(p->arena, "__ocml_%.*s_f%d", (int)length, stem, single ? 32 : 64)
            : arena_printf(p->arena, "__nv_%.*s%s", (int)length, stem, single ? "f" : "");
    call->target = llvm_declare(p->module, symbol, LLVMGlobalGetValueType(call->target));
}
