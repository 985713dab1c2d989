#include "emit/emit.h"

#include "prepare/import.h"
#include "prepare/registered.h"
#include "spaces/spaces.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static bool starts_with(LLVMValueRef function, const char *prefix)
{
    return strncmp(llvm_name(function), prefix, strlen(prefix)) == 0;
}

/* What library/ declares for the analyses to read. */
static void resolve_hints(struct scratch *s)
{
    EACH_FUNCTION(function, s->module) {
        if (starts_with(function, "adcc_unsupported") && LLVMGetFirstUse(function))
            LLVMReplaceAllUsesWith(
                function,
                import_function(LLVMGetNamedFunction(s->runtime, "adcc_stop"), s->entries.at[0]));
        if (!starts_with(function, "adcc_attach") && !starts_with(function, "adcc_detach"))
            continue;
        EACH_USE(use, function) {
            LLVMValueRef call = LLVMGetUser(use);
            LLVMReplaceAllUsesWith(call, LLVMGetOperand(call, 0));
            LLVMInstructionEraseFromParent(call);
        }
    }
}

static LLVMValueRef original(const struct importer *importer, LLVMValueRef global)
{
    return scratch_original(importer->context, global);
}

static bool is_new(const struct scratch *s, LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && !scratch_original(s, function);
}

/* Tidying is for readers, and for the checks of Julia's and the GPUs' rules. Whatever compiles the
 * output does it again, so code that is too long to read goes without. */
static bool is_long(const struct scratch *s)
{
    enum { MOST_TIDIED = 50000 };
    unsigned count = 0;
    EACH_FUNCTION(function, s->module)
        if (is_new(s, function))
            EACH_BLOCK(block, function)
                EACH_INSTRUCTION(instruction, block)
                    count++;
    return count > MOST_TIDIED;
}

static void tidy(struct scratch *s)
{
    llvm_run_passes(s->module, "always-inline");
    EACH_FUNCTION(function, s->module)
        if (is_new(s, function))
            llvm_run_function_passes(function, "sroa<preserve-cfg>,instsimplify,simplifycfg,adce");
}

void emit_adopt(struct scratch *s, struct request *const *requests, unsigned count)
{
    LLVMStripModuleDebugInfo(s->module);
    resolve_hints(s);
    prepare_resolve_stand_ins(s);
    spaces_resolve(s);
    EACH(i, s->entries)
        LLVMDeleteFunction(s->entries.at[i]);
    if (spaces_platform(s->host) != PLATFORM_HOST || !is_long(s))
        tidy(s);
    spaces_finish(s);
    struct importer importer = {s->host, NULL, original, s};
    for (unsigned i = 0; i < count; i++) {
        if (requests[i]->forward)
            requests[i]->forward = import_global(&importer, requests[i]->forward);
        if (requests[i]->reverse)
            requests[i]->reverse = import_global(&importer, requests[i]->reverse);
        if (requests[i]->replay)
            requests[i]->replay = import_global(&importer, requests[i]->replay);
    }
}
