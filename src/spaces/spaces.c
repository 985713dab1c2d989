#include "spaces/spaces.h"

#include <string.h>

static unsigned first_space(const value_list *values)
{
    EACH(i, *values) {
        LLVMTypeRef type = llvm_scalar_type(values->at[i]->type);
        if (llvm_is_pointer(type) && LLVMGetPointerAddressSpace(type))
            return LLVMGetPointerAddressSpace(type);
    }
    return 0;
}

const char *spaces_objection(struct program *p)
{
    const char *triple = LLVMGetTarget(p->module);
    if (!strncmp(triple, "nvptx", 5) || !strncmp(triple, "amdgcn", 6) ||
        !strncmp(triple, "spir", 4))
        return arena_printf(p->arena, "device code for '%s' is not supported", triple);
    EACH(i, p->functions)
        WALK(op, p->functions.at[i]->body) {
            unsigned space = MAX(first_space(&op->in), first_space(&op->out));
            if (space)
                return arena_printf(p->arena, "it uses address space %u, whose rules are not known",
                                    space);
        }
    return NULL;
}
