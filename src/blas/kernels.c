/* Takes in the code of kernels/, fitted to the way in which the program calls BLAS. */
#include "blas/blas.h"

#include "blas/routines.h"
#include "blas/step.h"
#include "prepare/embedded.h"
#include "prepare/import.h"
#include "request/marks.h"

#include <string.h>

static void rename_to(LLVMValueRef global, const char *name)
{
    LLVMSetValueName2(global, name, strlen(name));
}

static void set_constant(LLVMModuleRef kernels, const char *name, unsigned value)
{
    LLVMValueRef global = LLVMGetNamedGlobal(kernels, name);
    LLVMSetInitializer(global, LLVMConstInt(LLVMGlobalGetValueType(global), value, false));
}

static void give_suffix(struct arena *arena, LLVMModuleRef kernels, const char *suffix)
{
    EACH_FUNCTION(function, kernels) {
        const char *name = llvm_name(function);
        struct blas_symbol symbol = blas_symbol(name);
        if (symbol.routine)
            rename_to(function,
                      arena_printf(arena, "%.*s%s", (int)(symbol.suffix - name), name, suffix));
    }
}

LLVMValueRef blas_kernel(struct linearizer *l, const struct op *step, bool transposed)
{
    static const char *const stems[] = {
        [ACTION_ADD] = "add",     [ACTION_PRODUCT] = "product", [ACTION_MULTIPLE] = "multiple",
        [ACTION_COPY] = "copy",   [ACTION_SCALE] = "scale",     [ACTION_MULTIPLY] = "multiply",
        [ACTION_SOLVE] = "solve", [ACTION_PERMUTE] = "permute", [ACTION_SIGN] = "sign",
    };
    struct program *p = l->p;
    const char *variant = mark_of(step->target, MARK_STEP);
    bool nested = l->a->request->nested;
    const char *plain =
        arena_printf(p->arena, "adcc_matrix_%c%s%s", variant[0],
                     stems[blas_constant(step, STEP_ACTION)], transposed ? "_transposed" : "");
    const char *name =
        arena_printf(p->arena, "%s.%s%s", plain, variant + 1, nested ? ".nested" : "");
    LLVMValueRef kernel = LLVMGetNamedFunction(p->module, name);
    if (kernel)
        return kernel;
    LLVMModuleRef kernels = embedded_load(EMBEDDED_KERNELS, p->module);
    set_constant(kernels, "adcc_kernels_abi", (unsigned)(variant[1] - '0'));
    set_constant(kernels, "adcc_kernels_nested", nested);
    give_suffix(p->arena, kernels, variant + 2);
    kernel = LLVMGetNamedFunction(kernels, plain);
    rename_to(kernel, name);
    llvm_run_function_passes(kernel, "sccp,instsimplify,simplifycfg,adce");
    kernel = import_function(kernel, p->functions.at[0]->source);
    LLVMDisposeModule(kernels);
    return kernel;
}
