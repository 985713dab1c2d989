/* A tag is {base type, access type, offset}, and a scalar type {name, parent, 0}. */
#include "analysis/tbaa.h"

#include <string.h>

static LLVMValueRef operand(LLVMValueRef node, unsigned index)
{
    return node && LLVMIsAMDNode(node) && index < LLVMGetMDNodeNumOperands(node)
               ? LLVMGetOperand(node, index)
               : NULL;
}

static bool is_named(LLVMValueRef type, const char *wanted)
{
    unsigned length = 0;
    const char *name = operand(type, 0) ? LLVMGetMDString(operand(type, 0), &length) : NULL;
    return name && length == strlen(wanted) && memcmp(name, wanted, length) == 0;
}

/* The ancestor of the tag's access type that lies just below char. */
static LLVMValueRef family(LLVMValueRef tag)
{
    for (LLVMValueRef type = operand(tag, 1); type; type = operand(type, 1))
        if (is_named(operand(type, 1), "omnipotent char") || is_named(type, "vtable pointer"))
            return type;
    return NULL;
}

static unsigned kind_of_tag(LLVMValueRef tag, bool is_member)
{
    static const struct {
        const char *name;
        unsigned kind;
    } names[] = {
        {"double", KIND_DOUBLE},          {"float", KIND_FLOAT},   {"any pointer", KIND_POINTER},
        {"vtable pointer", KIND_POINTER}, {"int", KIND_INTEGER},   {"long", KIND_INTEGER},
        {"long long", KIND_INTEGER},      {"short", KIND_INTEGER}, {"bool", KIND_INTEGER},
        {"_Bool", KIND_INTEGER},
    };
    LLVMValueRef type = family(tag);
    for (size_t i = 0; type && i < COUNT(names); i++)
        if (is_named(type, names[i].name))
            return names[i].kind != KIND_INTEGER || is_member ? names[i].kind : 0;
    return 0;
}

static LLVMValueRef tag_of(const struct op *op, const char *name)
{
    return op->verbatim ? llvm_metadata(op->source, name) : NULL;
}

unsigned tbaa_kind(const struct op *access)
{
    LLVMValueRef tag = tag_of(access, "tbaa");
    return kind_of_tag(tag, operand(tag, 0) != operand(tag, 1));
}

unsigned tbaa_declared_kind(LLVMValueRef instruction)
{
    return kind_of_tag(llvm_metadata(instruction, "tbaa"), true);
}

void tbaa_forget_struct(LLVMValueRef access)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(access));
    LLVMMetadataRef type = LLVMValueAsMetadata(operand(llvm_metadata(access, "tbaa"), 1));
    LLVMValueRef offset = LLVMConstNull(LLVMInt64TypeInContext(context));
    LLVMMetadataRef parts[] = {type, type, LLVMValueAsMetadata(offset)};
    LLVMMetadataRef tag = LLVMMDNodeInContext2(context, parts, COUNT(parts));
    LLVMSetMetadata(access, llvm_metadata_kind(access, "tbaa"), LLVMMetadataAsValue(context, tag));
}

const void *tbaa_type(const struct op *access)
{
    LLVMValueRef tag = tag_of(access, "tbaa");
    return kind_of_tag(tag, true) ? family(tag) : NULL;
}

/* tbaa.struct lists (offset, size, tag) for each member; what lies between them is padding. */
void tbaa_mark_copy(struct objects *all, const struct op *copy, struct place place, uint64_t bytes)
{
    objects_mark(all, place, bytes, tbaa_kind(copy));
    LLVMValueRef members = tag_of(copy, "tbaa.struct");
    uint64_t end = 0;
    for (unsigned i = 0; operand(members, i + 2); i += 3) {
        uint64_t offset = LLVMConstIntGetZExtValue(operand(members, i));
        uint64_t size = LLVMConstIntGetZExtValue(operand(members, i + 1));
        if (offset + size > bytes)
            return;
        if (offset > end)
            objects_mark(all, place_plus(place, (int64_t)end), offset - end, KIND_INTEGER);
        objects_mark(all, place_plus(place, (int64_t)offset), size,
                     kind_of_tag(operand(members, i + 2), true));
        end = offset + size;
    }
    if (members && bytes - end < 8)
        objects_mark(all, place_plus(place, (int64_t)end), bytes - end, KIND_INTEGER);
}
