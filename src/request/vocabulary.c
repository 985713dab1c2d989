#include "request/vocabulary.h"

#include "request/trace.h"
#include "support/spelling.h"

#include <string.h>

static const char *const entries[] = {
    [ENTRY_AUTODIFF] = ENTRY_PREFIX "autodiff",
    [ENTRY_FWDDIFF] = ENTRY_PREFIX "fwddiff",
    [ENTRY_AUGMENTFWD] = ENTRY_PREFIX "augmentfwd",
    [ENTRY_REVERSE] = ENTRY_PREFIX "reverse",
    [ENTRY_AUGMENTSIZE] = ENTRY_PREFIX "augmentsize",
    [ENTRY_FWDSPLIT] = ENTRY_PREFIX "fwdsplit",
    [ENTRY_BATCH] = ENTRY_PREFIX "batch",
    [ENTRY_VIRTUALREVERSE] = ENTRY_PREFIX "virtualreverse",
    [ENTRY_JACOBIAN] = ENTRY_PREFIX "adcc_jacobian",
    [ENTRY_HESSIAN] = ENTRY_PREFIX "adcc_hessian",
    [ENTRY_HVP] = ENTRY_PREFIX "adcc_hvp",
};

static const struct {
    const char *name;
    enum marker marker;
} markers[] = {
    {"const", MARKER_CONST},
    {"out", MARKER_OUT},
    {"dup", MARKER_DUP},
    {"dupnoneed", MARKER_DUP}, /* leave to skip the primal's stores, not a duty */
    {"not_overwritten", MARKER_NOT_OVERWRITTEN},
    {"byref", MARKER_BYREF},
    {"width", MARKER_WIDTH},
    {"primal_return", MARKER_PRIMAL_RETURN},
    {"noret", MARKER_NORET},
    {"const_return", MARKER_CONST_RETURN},
    {"active_return", MARKER_ACTIVE_RETURN},
    {"dup_return", MARKER_DUP_RETURN},
    {"allocated", MARKER_ALLOCATED},
    {"tape", MARKER_TAPE},
    {"nofree", MARKER_NOFREE},
    {"runtime_activity", MARKER_RUNTIME_ACTIVITY},
    {"strong_zero", MARKER_STRONG_ZERO},
    {"interleave", MARKER_INTERLEAVE},
    {"adcc_add_into", MARKER_ADD_INTO}, /* adcc.h's active argument of a gradient */
    {"adcc_typed", MARKER_TYPED},       /* adcc.h's calls: no operand is reinterpreted */
    {"dupv", MARKER_DUPV},
    {"dupnoneedv", MARKER_DUPV},
    {"adcc_array", MARKER_ARRAY},
    {"adcc_input", MARKER_COMPOSITE},
    {"adcc_output", MARKER_COMPOSITE},
    {"vector", MARKER_COMPOSITE},
    {"scalar", MARKER_COMPOSITE},
    {"buffer", MARKER_COMPOSITE},
    {"context", MARKER_UNSUPPORTED},
    /* Only a fixed point takes these. */
    {"fp_state", MARKER_UNSUPPORTED},
    {"fp_reduction", MARKER_UNSUPPORTED},
    {"fp_max_iters", MARKER_UNSUPPORTED},
    {"checkpoint_region", MARKER_UNSUPPORTED},
};

enum entry entry_of(LLVMValueRef function)
{
    for (enum entry entry = ENTRY_AUTODIFF; entry < COUNT(entries); entry++)
        if (strstr(llvm_name(function), entries[entry]))
            return entry;
    return ENTRY_NONE;
}

const char *entry_name(enum entry entry)
{
    return entries[entry];
}

bool entry_is_composite(enum entry entry)
{
    return entry >= ENTRY_BATCH && entry <= ENTRY_HVP;
}

static const char *if_prefixed(const char *name)
{
    return strncmp(name, MARKER_PREFIX, strlen(MARKER_PREFIX)) ? NULL : name;
}

static const char *origin_spells(struct front *front, LLVMValueRef origin)
{
    unsigned length;
    const char *text = LLVMGetMDString(origin, &length);
    if (text)
        return if_prefixed(arena_printf(front->arena, "%.*s", (int)length, text));
    if (LLVMIsALoadInst(origin))
        origin = trace_origin(front, LLVMGetOperand(origin, 0));
    bool is_variable = LLVMIsAGlobalVariable(origin) || LLVMIsAAllocaInst(origin);
    return is_variable ? if_prefixed(llvm_name(origin)) : NULL;
}

const char *marker_spelled(struct front *front, LLVMValueRef operand)
{
    value_list origins = trace_origins(front, operand);
    const char *agreed = NULL;
    EACH(i, origins) {
        if (LLVMIsUndef(origins.at[i]))
            continue;
        const char *name = origin_spells(front, origins.at[i]);
        if (!name || (agreed && strcmp(agreed, name) != 0))
            return NULL;
        agreed = name;
    }
    return agreed;
}

enum marker marker_named(const char *name)
{
    if (!name || !if_prefixed(name))
        return MARKER_NONE;
    for (size_t i = 0; i < COUNT(markers); i++)
        if (!strcmp(name + strlen(MARKER_PREFIX), markers[i].name))
            return markers[i].marker;
    return MARKER_UNKNOWN;
}

void marker_suggest(struct diag *diag, const char *mistyped)
{
    struct spelling spelling = {.typed = mistyped + strlen(MARKER_PREFIX)};
    for (size_t i = 0; i < COUNT(markers); i++)
        spelling_offer(&spelling, markers[i].name);
    spelling_suggest(&spelling, diag, MARKER_PREFIX);
}

static void erase_marker(LLVMValueRef marker)
{
    EACH_USE(use, marker) {
        LLVMValueRef load = LLVMIsALoadInst(LLVMGetUser(use));
        if (load) {
            LLVMReplaceAllUsesWith(load, LLVMConstNull(LLVMTypeOf(load)));
            LLVMInstructionEraseFromParent(load);
        }
    }
    if (!LLVMGetFirstUse(marker)) {
        LLVMDeleteGlobal(marker);
        return;
    }
    /* Its address is kept somewhere and may be read through, so it needs storage. */
    LLVMSetInitializer(marker, LLVMConstNull(LLVMGlobalGetValueType(marker)));
    LLVMSetLinkage(marker, LLVMPrivateLinkage);
    LLVMSetValueName2(marker, "adcc.marker", strlen("adcc.marker"));
}

void markers_erase(struct front *front)
{
    EACH_FUNCTION(function, front->module)
        if (entry_of(function) && LLVMIsDeclaration(function) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
    EACH_GLOBAL(global, front->module) {
        enum marker marker = marker_named(llvm_name(global));
        bool tentative = LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMCommonLinkage;
        if (marker != MARKER_NONE && marker != MARKER_UNKNOWN && tentative &&
            LLVMTypeIsSized(LLVMGlobalGetValueType(global)))
            erase_marker(global);
    }
}
