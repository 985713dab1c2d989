#include "support/debuginfo.h"

#include "support/llvm.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef wrap(LLVMValueRef owner, LLVMMetadataRef node)
{
    return node ? LLVMMetadataAsValue(LLVMGetTypeContext(LLVMTypeOf(owner)), node) : NULL;
}

LLVMValueRef debug_operand(struct arena *arena, LLVMValueRef node, unsigned index)
{
    unsigned count = LLVMIsAMDNode(node) ? LLVMGetMDNodeNumOperands(node) : 0;
    if (index >= count)
        return NULL;
    LLVMValueRef *operands = NEW_ARRAY(arena, LLVMValueRef, count);
    LLVMGetMDNodeOperands(node, operands);
    return operands[index];
}

const char *debug_string(struct arena *arena, LLVMValueRef node, unsigned index)
{
    LLVMValueRef operand = debug_operand(arena, node, index);
    unsigned length = 0;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return length ? arena_printf(arena, "%.*s", (int)length, text) : NULL;
}

LLVMValueRef debug_subprogram(LLVMValueRef function)
{
    return wrap(function, LLVMGetSubprogram(function));
}

LLVMValueRef debug_source_subprogram(struct arena *arena, LLVMValueRef instruction)
{
    return debug_subprogram_at(arena, instruction, LLVMInstructionGetDebugLoc(instruction));
}

LLVMValueRef debug_subprogram_at(struct arena *arena, LLVMValueRef instruction,
                                 LLVMMetadataRef location)
{
    LLVMValueRef scope = location ? wrap(instruction, LLVMDILocationGetScope(location)) : NULL;
    while (scope && LLVMGetMetadataKind(LLVMValueAsMetadata(scope)) != LLVMDISubprogramMetadataKind)
        scope = debug_operand(arena, scope, DEBUG_SCOPE);
    return scope;
}

bool loop_is_vectorised(struct arena *arena, LLVMValueRef branch)
{
    LLVMValueRef loop = LLVMIsAInstruction(branch) ? llvm_metadata(branch, "llvm.loop") : NULL,
                 property;
    for (unsigned i = 1; (property = debug_operand(arena, loop, i)); i++) {
        const char *name = debug_string(arena, property, 0);
        if (name && !strcmp(name, "llvm.loop.isvectorized"))
            return true;
    }
    return false;
}
