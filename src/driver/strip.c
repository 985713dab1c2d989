#include "driver/strip.h"

#include <llvm-c/Comdat.h>
#include <string.h>

static bool is_local(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

struct inventory strip_take_inventory(struct front *front)
{
    struct inventory inventory = {0};
    LLVM_EACH(LLVMValueRef, alias, LLVMGetFirstGlobalAlias(front->module), LLVMGetNextGlobalAlias)
        PUSH(front->arena, inventory.definitions, alias);
    EACH_FUNCTION(function, front->module)
        if (!LLVMIsDeclaration(function))
            PUSH(front->arena, inventory.definitions, function);
    EACH_GLOBAL(global, front->module) {
        if (!LLVMIsDeclaration(global))
            PUSH(front->arena, inventory.definitions, global);
        if (is_local(global) && !LLVMIsGlobalConstant(global))
            PUSH(front->arena, inventory.private_state,
                 arena_printf(front->arena, "%s", llvm_name(global)));
    }
    return inventory;
}

static void strip_definition(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (LLVMIsAGlobalAlias(global)) {
        LLVMReplaceAllUsesWith(global, LLVMAliasGetAliasee(global));
        LLVMSetLinkage(global, LLVMPrivateLinkage);
    } else if (linkage == LLVMAppendingLinkage) {
        LLVMDeleteGlobal(global); /* constructors and the like run once, from the original */
    } else if (!is_local(global) && linkage != LLVMLinkOnceODRLinkage &&
               linkage != LLVMLinkOnceAnyLinkage) {
        LLVMSetComdat(global, NULL);
        LLVMSetLinkage(global, LLVMAvailableExternallyLinkage);
    }
}

/* LLVM's inliner makes up names that depend on what else is in the module. */
static void forget_local_names(LLVMModuleRef module)
{
    EACH_FUNCTION(function, module)
        EACH_BLOCK(block, function) {
            LLVMSetValueName2(LLVMBasicBlockAsValue(block), "", 0);
            EACH_INSTRUCTION(instruction, block)
                LLVMSetValueName2(instruction, "", 0);
        }
}

void strip_input(struct front *front, struct inventory inventory)
{
    EACH(i, inventory.definitions)
        strip_definition(inventory.definitions.at[i]);
    LLVMSetSourceFileName(front->module, "", 0);
    LLVMSetModuleInlineAsm2(front->module, "", 0);
    llvm_run_passes(front->module, "elim-avail-extern,globaldce");
    forget_local_names(front->module);
    EACH(i, inventory.private_state) {
        LLVMValueRef copy = LLVMGetNamedGlobal(front->module, inventory.private_state.at[i]);
        if (!copy)
            continue;
        diag_report(front->diag, DIAG_ERROR, copy,
                    "the derivatives use the static variable '%s', which another object file "
                    "cannot share",
                    diag_name(front->arena, copy));
        diag_report(front->diag, DIAG_HELP, NULL,
                    "give it external linkage, or leave out '--derivatives-only'");
    }
}
