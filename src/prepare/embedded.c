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

static void forget_build_machine(LLVMValueRef function)
{
    static const char *const keys[] = {"target-cpu", "target-features", "tune-cpu"};
    for (size_t i = 0; i < COUNT(keys); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, keys[i],
                                         (unsigned)strlen(keys[i]));
}

LLVMModuleRef embedded_load(enum embedded part, LLVMModuleRef host)
{
    const char *begin = part == EMBEDDED_RUNTIME ? runtime_begin : library_begin;
    const char *end = part == EMBEDDED_RUNTIME ? runtime_end : library_end;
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
