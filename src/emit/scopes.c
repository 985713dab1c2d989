/* Tells LLVM what cannot overlap: the tape, and the primal and the shadow of each group of objects.
 * Each access lists all the other scopes, so their number is bounded and groups share them. */
#include "emit/emitter.h"

#include "analysis/memory.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMMetadataRef text(struct emitter *e, const char *string)
{
    return LLVMMDStringInContext2(e->p->context, string, strlen(string));
}

static LLVMValueRef list(struct emitter *e, LLVMMetadataRef *members, size_t count)
{
    return LLVMMetadataAsValue(e->p->context, LLVMMDNodeInContext2(e->p->context, members, count));
}

/* Named scopes are equal wherever their names are, so the names hold the request's. */
static void make_scopes(struct emitter *e)
{
    LLVMMetadataRef name = text(e, e->request->name), all[SCOPE_COUNT], others[SCOPE_COUNT];
    LLVMMetadataRef domain = LLVMMDNodeInContext2(e->p->context, &name, 1);
    for (unsigned i = 0; i < SCOPE_COUNT; i++) {
        LLVMMetadataRef parts[] = {text(e, arena_printf(e->p->arena, "%s.%u", e->request->name, i)),
                                   domain};
        all[i] = LLVMMDNodeInContext2(e->p->context, parts, 2);
    }
    for (unsigned i = 0; i < SCOPE_COUNT; i++) {
        for (unsigned j = 0; j + 1 < SCOPE_COUNT; j++)
            others[j] = all[j + (j >= i)];
        e->scopes[i] = list(e, &all[i], 1);
        e->other_scopes[i] = list(e, others, SCOPE_COUNT - 1);
    }
}

void emit_scopes(struct emitter *e, LLVMValueRef instruction, struct access access)
{
    unsigned scope = 0;
    if (access.plane == PLANE_UNKNOWN || access.plane == PLANE_EITHER)
        return;
    if (access.plane != PLANE_TAPE) {
        unsigned group = access.object->group, spare = SCOPE_COUNT / 2 - 2;
        scope =
            2 * (group == GROUP_EXTERNAL ? 1 : 2 + group % spare) + (access.plane == PLANE_SHADOW);
    }
    if (!e->scopes[0])
        make_scopes(e);
    LLVMSetMetadata(instruction, llvm_metadata_kind(instruction, "alias.scope"), e->scopes[scope]);
    LLVMSetMetadata(instruction, llvm_metadata_kind(instruction, "noalias"),
                    e->other_scopes[scope]);
}
