#include "request/vocabulary.h"

#include <string.h>

static const char *const attributes[] = {"enzyme_inactive", "enzyme_math", "enzyme_allocator"};
static const char *const metadata[] = {
    "enzyme_inactive", "enzyme_shadow",     "enzyme_augment",
    "enzyme_gradient", "enzyme_derivative", "enzyme_splitderivative",
};

static void refuse(struct front *front, LLVMValueRef where, const char *kind, const char *name)
{
    if (LLVMIsAGlobalValue(where) && !strstr(llvm_name(where), ENTRY_PREFIX))
        diag_report(front->diag, DIAG_ERROR, where, "the %s '%s' on '%s' is not supported", kind,
                    name, diag_name(front->arena, where));
    else
        diag_report(front->diag, DIAG_ERROR, where, "the %s '%s' is not supported", kind, name);
}

static void check_attributes(struct front *front, LLVMValueRef holder)
{
    bool is_function = LLVMIsAFunction(holder);
    unsigned count = is_function ? LLVMCountParams(holder) : LLVMGetNumArgOperands(holder);
    for (size_t i = 0; i < COUNT(attributes); i++)
        for (int index = LLVMAttributeFunctionIndex; index <= (int)count; index++)
            if ((is_function ? LLVMGetStringAttributeAtIndex : LLVMGetCallSiteStringAttribute)(
                    holder, (unsigned)index, attributes[i], (unsigned)strlen(attributes[i])))
                refuse(front, holder, "attribute", attributes[i]);
}

static void check_metadata(struct front *front, LLVMValueRef owner)
{
    size_t count;
    LLVMValueMetadataEntry *entries =
        LLVMIsAInstruction(owner) ? LLVMInstructionGetAllMetadataOtherThanDebugLoc(owner, &count)
                                  : LLVMGlobalCopyAllMetadata(owner, &count);
    for (unsigned i = 0; i < count; i++)
        for (size_t k = 0; k < COUNT(metadata); k++)
            if (LLVMValueMetadataEntriesGetKind(entries, i) ==
                llvm_metadata_kind(owner, metadata[k]))
                refuse(front, owner, "metadata", metadata[k]);
    LLVMDisposeValueMetadataEntries(entries);
}

/* Each row is {annotated value, text, file, line, arguments}. */
static void check_annotations(struct front *front)
{
    LLVMValueRef table = LLVMGetNamedGlobal(front->module, "llvm.global.annotations");
    LLVMValueRef rows = table ? LLVMIsAConstantArray(LLVMGetInitializer(table)) : NULL;
    for (int i = 0; rows && i < LLVMGetNumOperands(rows); i++) {
        LLVMValueRef row = LLVMIsAConstantStruct(LLVMGetOperand(rows, i));
        LLVMValueRef global = row ? LLVMIsAGlobalVariable(LLVMGetAggregateElement(row, 1)) : NULL;
        LLVMValueRef string = global ? LLVMIsAConstantDataArray(LLVMGetInitializer(global)) : NULL;
        if (!string || !LLVMIsConstantString(string))
            continue;
        size_t length;
        const char *text = LLVMGetAsString(string, &length);
        text = arena_printf(front->arena, "%.*s", (int)length, text);
        if (marker_named(text) != MARKER_NONE)
            refuse(front, LLVMGetOperand(row, 0), "annotation", text);
    }
}

static void check_entry_point(struct front *front, LLVMValueRef function)
{
    if (!strstr(llvm_name(function), ENTRY_PREFIX) || !LLVMIsDeclaration(function))
        return;
    const char *name = diag_name(front->arena, function);
    EACH_USE(use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!entry_of(function))
            refuse(front, user, "entry point", name);
        else if (!llvm_is_call(user) || LLVMGetCalledValue(user) != function)
            diag_report(front->diag, DIAG_ERROR, user,
                        "'%s' can only be called directly; it has no address", name);
    }
}

void refuse_unsupported(struct front *front)
{
    check_annotations(front);
    EACH_GLOBAL(global, front->module) {
        if (strstr(llvm_name(global), ENTRY_PREFIX) && !LLVMIsDeclaration(global))
            refuse(front, global, "registration", diag_name(front->arena, global));
        check_metadata(front, global);
    }
    EACH_FUNCTION(function, front->module) {
        check_entry_point(front, function);
        check_attributes(front, function);
        check_metadata(front, function);
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block) {
                check_metadata(front, instruction);
                if (llvm_is_call(instruction))
                    check_attributes(front, instruction);
            }
    }
}
