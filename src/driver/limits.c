#include "driver/limits.h"

#include "support/llvm.h"
#include "support/map.h"

#include <string.h>

struct extent {
    unsigned depth;
    uint64_t bytes; /* roughly, with an empty member as one; saturates above the limit */
};

struct checker {
    struct arena *arena;
    struct diag *diag;
    struct map extents;
};

bool limits_check_text(struct diag *diag, const char *text)
{
    int depth = 0;
    for (; *(text += strcspn(text, "\";([{<>}])")); text += *text != '\0') {
        if (*text == '"')
            text = strchrnul(text + 1, '"');
        else if (*text == ';')
            text = strchrnul(text, '\n');
        else
            depth += strchr("([{<", *text) ? 1 : -(depth > 0);
        if (depth > LIMIT_NESTING) {
            diag_report(diag, DIAG_ERROR, NULL, "brackets nest deeper than the limit of %d",
                        LIMIT_NESTING);
            return false;
        }
    }
    return true;
}

static struct extent measure(struct checker *checker, LLVMTypeRef type, unsigned depth)
{
    struct extent *extent = map_get(&checker->extents, type);
    if (extent || depth > LIMIT_NESTING)
        return extent ? *extent : (struct extent){depth, 0};
    extent = NEW(checker->arena, struct extent);
    map_put(checker->arena, &checker->extents, type, extent);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    uint64_t copies = kind == LLVMArrayTypeKind ? LLVMGetArrayLength2(type) : llvm_lanes(type);
    unsigned count = LLVMGetNumContainedTypes(type);
    LLVMTypeRef *members = NEW_ARRAY(checker->arena, LLVMTypeRef, count);
    LLVMGetSubtypes(type, members);
    uint64_t bytes = kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) / 8
                     : count                     ? 0
                                                 : sizeof(double);
    for (unsigned i = 0; i < count; i++) {
        struct extent member = measure(checker, members[i], depth + 1);
        extent->depth = MAX(extent->depth, member.depth + 1);
        bytes += member.bytes;
    }
    bytes = MIN(MAX(bytes, 1), LIMIT_VALUE_BYTES + 1) * MIN(copies, LIMIT_VALUE_BYTES + 1);
    extent->bytes = MIN(bytes, LIMIT_VALUE_BYTES + 1);
    return *extent;
}

static bool check_type(struct checker *checker, LLVMValueRef owner, LLVMTypeRef type, bool is_value)
{
    struct extent extent = measure(checker, type, 0);
    const char *name = llvm_name(owner);
    if (extent.depth > LIMIT_NESTING)
        diag_report(checker->diag, DIAG_ERROR, NULL,
                    "a type in '%s' nests deeper than the limit of %d", name, LIMIT_NESTING);
    else if (is_value && extent.bytes > LIMIT_VALUE_BYTES)
        diag_report(checker->diag, DIAG_ERROR, NULL,
                    "a value in '%s' is wider than the limit of %d MiB", name,
                    LIMIT_VALUE_BYTES >> 20);
    else
        return true;
    return false;
}

static bool check_instruction(struct checker *checker, LLVMValueRef function, LLVMValueRef value)
{
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!check_type(checker, function, LLVMTypeOf(LLVMGetOperand(value, i)), true))
            return false;
    return check_type(checker, function, LLVMTypeOf(value), true) &&
           (!LLVMIsAAllocaInst(value) ||
            check_type(checker, function, LLVMGetAllocatedType(value), false));
}

static bool check_function(struct checker *checker, LLVMValueRef function)
{
    if (LLVMCountParams(function) > LIMIT_PARAMETERS) {
        diag_report(checker->diag, DIAG_ERROR, NULL,
                    "'%s' has more parameters than the limit of %d", llvm_name(function),
                    LIMIT_PARAMETERS);
        return false;
    }
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            if (!check_instruction(checker, function, instruction))
                return false;
    return check_type(checker, function, LLVMGlobalGetValueType(function), true);
}

bool limits_check_module(struct arena *arena, struct diag *diag, LLVMModuleRef module)
{
    struct checker checker = {.arena = arena, .diag = diag};
    EACH_GLOBAL(global, module)
        if (!check_type(&checker, global, LLVMGlobalGetValueType(global), false))
            return false;
    EACH_FUNCTION(function, module)
        if (!check_function(&checker, function))
            return false;
    return true;
}
