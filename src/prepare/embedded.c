#include "prepare/embedded.h"

#include "support/arena.h"
#include "support/llvm.h"

#include <assert.h>
#include <llvm-c/BitReader.h>
#include <string.h>

#define EMBED(name)                                                                                \
    __asm__(".pushsection .rodata\n.balign 8\n" #name "_begin:\n"                                  \
            ".incbin \"" ADCC_BITCODE_DIR "/" #name ".bc\"\n" #name "_end:\n.popsection");         \
    extern const char name##_begin[], name##_end[]

EMBED(runtime);
EMBED(library);
EMBED(kernels);

static void forget_build_machine(LLVMValueRef function)
{
    static const char *const keys[] = {"target-cpu", "target-features", "tune-cpu"};
    for (size_t i = 0; i < COUNT(keys); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, keys[i],
                                         (unsigned)strlen(keys[i]));
}

LLVMModuleRef embedded_load(enum embedded part, LLVMModuleRef host)
{
    static const char *const bounds[][2] = {
        [EMBEDDED_RUNTIME] = {runtime_begin, runtime_end},
        [EMBEDDED_LIBRARY] = {library_begin, library_end},
        [EMBEDDED_KERNELS] = {kernels_begin, kernels_end},
    };
    const char *begin = bounds[part][0], *end = bounds[part][1];
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(begin, (uintptr_t)end - (uintptr_t)begin, "", false);
    LLVMModuleRef module = NULL;
    LLVMParseBitcodeInContext2(LLVMGetModuleContext(host), buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    assert(module);
    LLVMSetTarget(module, LLVMGetTarget(host));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(host));
    EACH_FUNCTION(function, module)
        forget_build_machine(function);
    return module;
}
