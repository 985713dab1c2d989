#include "request/vocabulary.h"

#include "request/marks.h"

#include <string.h>

static void refuse(struct front *front, LLVMValueRef where, const char *kind, const char *name)
{
    diag_report(front->diag, DIAG_ERROR, where, "the %s '%s' is not supported", kind, name);
}

static void check_entry_point(struct front *front, LLVMValueRef function)
{
    if (!strstr(llvm_name(function), ENTRY_PREFIX) || !LLVMIsDeclaration(function))
        return;
    const char *name = diag_name(front->arena, function);
    EACH_USE(use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!entry_of(function) && !mark_of(function, MARK_HELPER))
            refuse(front, user, "entry point", name);
        else if (!llvm_is_call(user) || LLVMGetCalledValue(user) != function)
            diag_report(front->diag, DIAG_ERROR, user,
                        "'%s' can only be called directly; it has no address", name);
    }
}

void refuse_unsupported(struct front *front)
{
    EACH_GLOBAL(global, front->module)
        if (strstr(llvm_name(global), ENTRY_PREFIX) && !LLVMIsDeclaration(global))
            refuse(front, global, "registration", diag_name(front->arena, global));
    EACH_FUNCTION(function, front->module)
        check_entry_point(front, function);
}
