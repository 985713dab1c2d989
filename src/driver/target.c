#include "driver/target.h"

#include <assert.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

LLVMTargetMachineRef target_machine(struct diag *diag, LLVMModuleRef module, bool optimize)
{
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    const char *triple = LLVMGetTarget(module);
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, NULL)) {
        diag_report(diag, DIAG_ERROR, NULL, "LLVM does not know the target '%s'", triple);
        return NULL;
    }
    return LLVMCreateTargetMachine(target, triple, "", "",
                                   optimize ? LLVMCodeGenLevelAggressive : LLVMCodeGenLevelNone,
                                   LLVMRelocPIC, LLVMCodeModelDefault);
}

bool target_complete(struct diag *diag, LLVMModuleRef module)
{
    if (!*LLVMGetTarget(module)) {
        char *host = LLVMGetDefaultTargetTriple();
        LLVMSetTarget(module, host);
        LLVMDisposeMessage(host);
    }
    if (*LLVMGetDataLayoutStr(module))
        return true;
    LLVMTargetMachineRef machine = target_machine(diag, module, false);
    if (!machine)
        return false;
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    LLVMDisposeTargetMachine(machine);
    return true;
}

bool target_matches(LLVMModuleRef a, LLVMModuleRef b)
{
    const char *triple = LLVMGetTarget(a);
    return !strncmp(triple, LLVMGetTarget(b), strcspn(triple, "-") + 1);
}

void target_optimize(LLVMTargetMachineRef machine, LLVMModuleRef module, bool optimize)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, optimize);
    LLVMErrorRef error =
        LLVMRunPasses(module, optimize ? "default<O3>" : "default<O0>", machine, options);
    LLVMDisposePassBuilderOptions(options);
    assert(!error);
}
