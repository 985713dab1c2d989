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

static void import_operands(LLVMValueRef value, LLVMValueRef user);

static void import_variable(LLVMValueRef variable, LLVMValueRef user)
{
    LLVMModuleRef host = LLVMGetGlobalParent(user);
    bool defined = !LLVMIsDeclaration(variable);
    LLVMValueRef twin = defined ? NULL : LLVMGetNamedGlobal(host, llvm_name(variable));
    if (!twin)
        twin = LLVMAddGlobal(host, LLVMGlobalGetValueType(variable),
                             defined ? "adcc_lib.data" : llvm_name(variable));
    LLVMReplaceAllUsesWith(variable, twin);
    if (!defined)
        return;
    LLVMSetInitializer(twin, LLVMGetInitializer(variable));
    LLVMSetLinkage(twin, LLVMPrivateLinkage);
    LLVMSetGlobalConstant(twin, LLVMIsGlobalConstant(variable));
    LLVMSetUnnamedAddress(twin, LLVMGetUnnamedAddress(variable));
    LLVMSetAlignment(twin, LLVMGetAlignment(variable));
    import_operands(twin, user);
}

static void import_declaration(LLVMValueRef function, LLVMModuleRef host)
{
    LLVMValueRef twin = LLVMGetNamedFunction(host, llvm_name(function));
    if (!twin) {
        twin = LLVMAddFunction(host, llvm_name(function), LLVMGlobalGetValueType(function));
        import_attributes(function, twin);
    }
    LLVMReplaceAllUsesWith(function, twin);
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

static void import_operands(LLVMValueRef value, LLVMValueRef user)
{
    LLVMModuleRef host = LLVMGetGlobalParent(user);
    for (LLVMValueRef global; (global = find_foreign_global(value, host));) {
        if (!LLVMIsAFunction(global))
            import_variable(global, user);
        else if (LLVMIsDeclaration(global))
            import_declaration(global, host);
        else
            import_function(global, user);
    }
}

LLVMValueRef import_function(LLVMValueRef function, LLVMValueRef user)
{
    static const char prefix[] = "adcc_lib_";
    struct arena arena = {0};
    const char *name = llvm_name(function);
    if (strncmp(name, prefix, strlen(prefix)))
        name = arena_printf(&arena, "adcc_lib.%s", name);
    LLVMValueRef twin =
        LLVMAddFunction(LLVMGetGlobalParent(user), name, LLVMGlobalGetValueType(function));
    arena_release(&arena);
    LLVMSetLinkage(twin, LLVMInternalLinkage);
    import_attributes(function, twin);
    llvm_copy_target(user, twin);
    import_body(function, twin);
    LLVMReplaceAllUsesWith(function, twin);
    EACH_BLOCK(block, twin)
        EACH_INSTRUCTION(instruction, block)
            import_operands(instruction, user);
    return twin;
}
