/* The last resort for bytes that are only ever copied: the types that the program declares for the
 * entry's parameters, in debug information or as the variable that the caller passes. */
#include "analysis/types.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCTURE = 0x13,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_BASE = 0x24,
    TAG_RVALUE_REFERENCE = 0x42,
};
/* Operand positions in LLVM 22's debug nodes. */
enum { SUBPROGRAM_TYPE = 4, SUBROUTINE_TYPES = 5, BASE_TYPE = 5, ELEMENTS = 6 };

static unsigned llvm_kind_at(const struct program *p, LLVMTypeRef type, uint64_t offset)
{
    uint64_t size = LLVMABISizeOfType(p->layout, type);
    if (!size)
        return 0;
    offset %= size;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return llvm_kind_at(p, LLVMGetElementType(type), offset);
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return type == p->i8 ? 0 : kind_of_type(type); /* front ends use bytes for any storage */
    if (LLVMGetStructName(type) && strncmp(LLVMGetStructName(type), "union.", 6) == 0)
        return 0;
    unsigned index = LLVMElementAtOffset(p->layout, type, offset);
    LLVMTypeRef member = llvm_member_type(type, index);
    offset -= LLVMOffsetOfElement(p->layout, type, index);
    return offset < LLVMABISizeOfType(p->layout, member) ? llvm_kind_at(p, member, offset)
                                                         : KIND_INTEGER;
}

static LLVMValueRef operand(LLVMValueRef node, unsigned index)
{
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

static unsigned tag(LLVMValueRef node)
{
    return node ? LLVMGetDINodeTag(LLVMValueAsMetadata(node)) : 0;
}

static uint64_t size_of(LLVMValueRef type)
{
    return type ? LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)) / 8 : 0;
}

static bool is_pointer(LLVMValueRef type)
{
    return tag(type) == TAG_POINTER || tag(type) == TAG_REFERENCE ||
           tag(type) == TAG_RVALUE_REFERENCE;
}

/* Skips typedefs, qualifiers and the dimensions of arrays. */
static LLVMValueRef strip(LLVMValueRef type)
{
    while (type && !is_pointer(type) && tag(type) != TAG_BASE && tag(type) != TAG_STRUCTURE &&
           tag(type) != TAG_CLASS && tag(type) != TAG_UNION)
        type = operand(type, BASE_TYPE);
    return type;
}

/* The scalar at an offset in an array of the type. `padding` is set if none lies there. */
static LLVMValueRef scalar_at(LLVMValueRef type, uint64_t offset, bool *padding)
{
    type = strip(type);
    if (tag(type) != TAG_STRUCTURE && tag(type) != TAG_CLASS)
        return tag(type) == TAG_UNION ? NULL : type;
    LLVMValueRef members = operand(type, ELEMENTS);
    if (!size_of(type) || !members)
        return NULL;
    offset %= size_of(type);
    for (unsigned i = 0; i < LLVMGetMDNodeNumOperands(members); i++) {
        LLVMValueRef member = operand(members, i);
        if (LLVMGetMetadataKind(LLVMValueAsMetadata(member)) == LLVMDICompositeTypeMetadataKind)
            return NULL; /* the variants of a Rust enum */
        if (tag(member) != TAG_MEMBER && tag(member) != TAG_INHERITANCE)
            continue;
        uint64_t start = LLVMDITypeGetOffsetInBits(LLVMValueAsMetadata(member)) / 8;
        uint64_t size = size_of(tag(member) == TAG_MEMBER ? member : strip(member));
        bool gap = false;
        LLVMValueRef found = offset >= start && offset - start < size
                                 ? scalar_at(member, offset - start, &gap)
                                 : type;
        if (found != type && !gap)
            return found;
    }
    *padding = true;
    return NULL;
}

static unsigned kind_of_scalar(const struct program *p, LLVMValueRef type, bool in_struct)
{
    if (is_pointer(type))
        return KIND_POINTER;
    char *text = LLVMPrintValueToString(type);
    bool complex = strstr(text, "DW_ATE_complex_float");
    bool real = complex || strstr(text, "DW_ATE_float");
    LLVMDisposeMessage(text);
    uint64_t size = size_of(type) >> complex;
    if (!real)
        return size > 1 || in_struct ? KIND_INTEGER : 0;
    if (size == 16)
        return strstr(LLVMGetDataLayoutStr(p->module), "f80") ? KIND_X87 : KIND_QUAD;
    return size == 8 ? KIND_DOUBLE : size == 4 ? KIND_FLOAT : 0;
}

static void apply_debug(struct types *t, struct map *seen, struct place place, LLVMValueRef type)
{
    place = place_resolve(place);
    if (!strip(type) || !map_add(t->p->arena, seen, place.object))
        return;
    EACH(i, place.object->cells) {
        struct cell *cell = place.object->cells.at[i], *class = cell_class(cell);
        int64_t offset = place_distance(place, cell);
        if (offset < 0 || (class->kinds && !class->target.object))
            continue;
        bool padding = false;
        LLVMValueRef scalar = scalar_at(type, (uint64_t)offset, &padding);
        if (!class->kinds && (scalar || padding))
            class->kinds =
                scalar ? kind_of_scalar(t->p, scalar, scalar != strip(type)) : KIND_INTEGER;
        if (is_pointer(scalar) && class->target.object)
            apply_debug(t, seen, class->target, operand(scalar, BASE_TYPE));
    }
}

static void apply_llvm(struct types *t, struct place place, LLVMTypeRef type)
{
    EACH(i, place.object->cells) {
        struct cell *cell = place.object->cells.at[i];
        int64_t offset = place_distance(place, cell);
        if (offset >= 0 && !cell_kinds(cell))
            cell_class(cell)->kinds = llvm_kind_at(t->p, type, (uint64_t)offset);
    }
}

/* The source's parameter types, the result first, if they pair with the IR's one to one. */
static LLVMValueRef signature(const struct types *t)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(t->request->primal);
    LLVMValueRef node = subprogram ? LLVMMetadataAsValue(t->p->context, subprogram) : NULL;
    LLVMValueRef list = operand(operand(node, SUBPROGRAM_TYPE), SUBROUTINE_TYPES);
    unsigned count = LLVMCountParams(t->request->primal);
    if (!list || LLVMGetMDNodeNumOperands(list) != count + 1 ||
        t->p->functions.at[0]->body->params.count != count)
        return NULL;
    for (unsigned i = 0; i < count; i++)
        if (is_pointer(strip(operand(list, i + 1))) !=
            llvm_is_pointer(LLVMTypeOf(LLVMGetParam(t->request->primal, i))))
            return NULL;
    return list;
}

void types_apply_declared(struct types *t)
{
    const value_list *params = &t->p->functions.at[0]->body->params;
    LLVMValueRef list = signature(t);
    struct map seen = {0};
    EACH(i, *params) {
        const struct request_parameter *parameter = types_parameter(t, params->at[i]);
        if (parameter->activity != ACTIVITY_DUP || !llvm_is_pointer(params->at[i]->type))
            continue;
        struct place place = types_pointee(t, params->at[i]);
        if (list)
            apply_debug(t, &seen, place, operand(strip(operand(list, i + 1)), BASE_TYPE));
        if (parameter->pointee && LLVMTypeIsSized(parameter->pointee))
            apply_llvm(t, place, parameter->pointee);
    }
}
