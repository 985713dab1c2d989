/* Each global that a moved body names is replaced, throughout the source module, by its
 * counterpart in the host. So an operand that still belongs to the source is one not yet seen. */
#include "prepare/import.h"

#include "support/arena.h"
#include "support/llvm.h"

#include <string.h>

static void copy_attributes_at(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef attributes[count + 1];
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

void import_attributes(LLVMValueRef from, LLVMValueRef to)
{
    LLVMSetFunctionCallConv(to, LLVMGetFunctionCallConv(from));
    copy_attributes_at(from, to, LLVMAttributeFunctionIndex);
    for (unsigned index = LLVMAttributeReturnIndex; index <= LLVMCountParams(from); index++)
        copy_attributes_at(from, to, index);
}

void import_body(LLVMValueRef from, LLVMValueRef to)
{
    llvm_move_body(from, to);
    for (unsigned i = 0; i < LLVMCountParams(from); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(from, i), LLVMGetParam(to, i));
}

/* Replacing a global destroys the constants made from it, so those are searched one global at a
 * time, from the instruction or variable that holds them. */
static LLVMValueRef find_foreign_global(LLVMValueRef value, LLVMModuleRef host)
{
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i), found = NULL;
        if (LLVMIsAGlobalValue(operand))
            found = LLVMGetGlobalParent(operand) == host ? NULL : operand;
        else if (LLVMIsAConstant(operand))
            found = find_foreign_global(operand, host);
        if (found)
            return found;
    }
    return NULL;
}

static void import_operands(const struct importer *importer, LLVMValueRef value)
{
    for (LLVMValueRef global; (global = find_foreign_global(value, importer->host));)
        import_global(importer, global);
}

static LLVMValueRef move_variable(const struct importer *importer, LLVMValueRef variable)
{
    LLVMValueRef twin = LLVMAddGlobalInAddressSpace(
        importer->host, LLVMGlobalGetValueType(variable), llvm_name(variable),
        LLVMGetPointerAddressSpace(LLVMTypeOf(variable)));
    LLVMSetThreadLocalMode(twin, LLVMGetThreadLocalMode(variable));
    LLVMReplaceAllUsesWith(variable, twin);
    if (LLVMIsDeclaration(variable))
        return twin;
    LLVMSetInitializer(twin, LLVMGetInitializer(variable));
    LLVMSetLinkage(twin, LLVMIsGlobalConstant(variable) ? LLVMPrivateLinkage : LLVMInternalLinkage);
    LLVMSetGlobalConstant(twin, LLVMIsGlobalConstant(variable));
    LLVMSetUnnamedAddress(twin, LLVMGetUnnamedAddress(variable));
    LLVMSetAlignment(twin, LLVMGetAlignment(variable));
    import_operands(importer, twin);
    return twin;
}

static LLVMValueRef move_function(const struct importer *importer, LLVMValueRef function)
{
    LLVMValueRef twin =
        LLVMAddFunction(importer->host, llvm_name(function), LLVMGlobalGetValueType(function));
    import_attributes(function, twin);
    LLVMReplaceAllUsesWith(function, twin);
    if (LLVMIsDeclaration(function))
        return twin;
    LLVMSetLinkage(twin, LLVMInternalLinkage);
    if (importer->user)
        llvm_copy_target(importer->user, twin);
    if (LLVMHasPersonalityFn(function)) {
        LLVMSetPersonalityFn(twin, LLVMGetPersonalityFn(function));
        import_operands(importer, twin);
    }
    import_body(function, twin);
    EACH_BLOCK(block, twin)
        EACH_INSTRUCTION(instruction, block)
            import_operands(importer, instruction);
    return twin;
}

LLVMValueRef import_global(const struct importer *importer, LLVMValueRef global)
{
    LLVMValueRef twin = importer->original(importer, global);
    if (!twin)
        return (LLVMIsAFunction(global) ? move_function : move_variable)(importer, global);
    LLVMReplaceAllUsesWith(global, twin);
    return twin;
}

/* Renames a definition first, so that nothing of the program's is taken for it. */
static LLVMValueRef embedded_original(const struct importer *importer, LLVMValueRef global)
{
    static const char prefix[] = "adcc_";
    if (!LLVMIsDeclaration(global) && strncmp(llvm_name(global), prefix, strlen(prefix)) != 0) {
        struct arena arena = {0};
        const char *name = arena_printf(&arena, "%slib.%s", prefix, llvm_name(global));
        LLVMSetValueName2(global, name, strlen(name));
        arena_release(&arena);
    }
    /* Compilers number their own constants, so equal names do not make them equal. */
    return LLVMGetLinkage(global) == LLVMPrivateLinkage
               ? NULL
               : llvm_named(importer->host, llvm_name(global));
}

LLVMValueRef import_function(LLVMValueRef function, LLVMValueRef user)
{
    struct importer importer = {LLVMGetGlobalParent(user), user, embedded_original, NULL};
    return import_global(&importer, function);
}
