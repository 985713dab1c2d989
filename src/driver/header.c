/* The IR's types decide how each value is passed, so they decide the prototype. Debug information,
 * where its parameters match the IR's one for one, adds names, signedness and what pointers point
 * to. Nothing but identifiers is copied from the input. */
#include "driver/header.h"

#include "support/debuginfo.h"
#include "support/map.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

enum dwarf_tag {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
};

struct writer {
    struct front *front;
    struct arena *arena;
    const struct export *export;
    FILE *declarations; /* of the types that the prototypes mention */
    string_list declared;
    LLVMValueRef *source_types; /* for each IR parameter; NULL where unknown */
    LLVMValueRef source_result;
    const char **names;
};

static bool is_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if (at[-1] == '|' && at[length] == '|')
            return true;
    return false;
}

static bool is_usable_name(const char *name)
{
    static const char reserved[] =
        "|auto|bool|break|case|catch|char|class|const|continue|default|delete|do|double|else|enum|"
        "explicit|export|extern|false|float|for|friend|goto|if|inline|int|long|mutable|namespace|"
        "new|operator|private|protected|public|register|restrict|return|short|signed|sizeof|static|"
        "struct|switch|template|this|throw|true|try|typedef|typename|union|unsigned|using|virtual|"
        "void|volatile|while|and|or|not|xor|asm|dresult|direction|seed|tape|";
    for (const char *c = name; c && *c; c++)
        if (!isalpha((unsigned char)*c) && *c != '_' && !(c > name && isdigit((unsigned char)*c)))
            return false;
    return name && *name && !is_among(name, reserved);
}

static bool contains(string_list list, const char *text)
{
    EACH(i, list)
        if (!strcmp(list.at[i], text))
            return true;
    return false;
}

static void declare(struct writer *writer, const char *declaration)
{
    if (contains(writer->declared, declaration))
        return;
    PUSH(writer->arena, writer->declared, declaration);
    fprintf(writer->declarations, "%s;\n", declaration);
}

static const char *join(struct writer *writer, const char *type, const char *rest)
{
    return arena_printf(writer->arena, "%s%s%s", type, type[strlen(type) - 1] == '*' ? "" : " ",
                        rest);
}

static const char *from_ir(struct writer *writer, LLVMTypeRef type, const char *name);

static const char *member_from_ir(struct writer *writer, LLVMTypeRef type, const char *owner,
                                  unsigned index)
{
    const char *declarator = arena_printf(writer->arena, "m%u", index);
    const char *name = arena_printf(writer->arena, "%s_%s", owner, declarator);
    for (; LLVMGetTypeKind(type) == LLVMArrayTypeKind; type = LLVMGetElementType(type))
        declarator = arena_printf(writer->arena, "%s[%u]", declarator, llvm_member_count(type));
    return join(writer, from_ir(writer, type, name), declarator);
}

static const char *struct_from_ir(struct writer *writer, LLVMTypeRef type, const char *name)
{
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    const char *members = "";
    for (unsigned i = 0; i < (is_struct ? llvm_member_count(type) : 1); i++)
        members = arena_printf(
            writer->arena, "%s %s;", members,
            member_from_ir(writer, is_struct ? llvm_member_type(type, i) : type, name, i));
    declare(writer,
            arena_printf(writer->arena, "struct %s {%s }%s", name, members,
                         is_struct && LLVMIsPackedStruct(type) ? " __attribute__((packed))" : ""));
    return arena_printf(writer->arena, "struct %s", name);
}

/* A struct or vector is declared under `name`. */
static const char *from_ir(struct writer *writer, LLVMTypeRef type, const char *name)
{
    static const char *const spellings[][2] = {
        {"void", "void"},
        {"i1", "bool"},
        {"i8", "signed char"},
        {"i16", "short"},
        {"i32", "int"},
        {"i64", "int64_t"},
        {"i128", "__int128"},
        {"half", "_Float16"},
        {"float", "float"},
        {"double", "double"},
        {"x86_fp80", "long double"},
        {"fp128", "__float128"},
        {"ptr", "void *"},
    };
    if (llvm_is_aggregate(type))
        return struct_from_ir(writer, type, name);
    if (llvm_scalar_type(type) != type) {
        declare(writer,
                arena_printf(writer->arena, "typedef %s %s __attribute__((vector_size(%llu)))",
                             from_ir(writer, llvm_scalar_type(type), name), name,
                             LLVMABISizeOfType(writer->front->layout, type)));
        return name;
    }
    const char *printed = type_name(writer->arena, type);
    for (size_t i = 0; i < COUNT(spellings); i++)
        if (!strcmp(printed, spellings[i][0]))
            return spellings[i][1];
    /* A small struct of integers is passed as one of an odd width, in a whole register. */
    if (llvm_is_integer(type) && LLVMGetIntTypeWidth(type) < 64)
        return "int64_t";
    diag_report(writer->front->diag, DIAG_ERROR, writer->export->primal,
                "cannot write a prototype for '%s': C has no type like '%s'",
                diag_name(writer->arena, writer->export->primal), printed);
    return "void";
}

static unsigned tag_of(LLVMValueRef type)
{
    return type ? LLVMGetDINodeTag(LLVMValueAsMetadata(type)) : 0;
}

static bool is_record(LLVMValueRef type)
{
    return tag_of(type) == TAG_STRUCT || tag_of(type) == TAG_CLASS || tag_of(type) == TAG_UNION;
}

/* Looks through typedefs, qualifiers and array bounds. */
static LLVMValueRef underlying(struct writer *writer, LLVMValueRef type, bool *is_const)
{
    struct map seen = {0}; /* the verifier lets a typedef name itself */
    for (unsigned tag = tag_of(type); tag == TAG_TYPEDEF || tag == TAG_CONST || tag == TAG_ARRAY ||
                                      tag == TAG_VOLATILE || tag == TAG_RESTRICT;
         tag = tag_of(type)) {
        *is_const |= tag == TAG_CONST;
        type = map_add(writer->arena, &seen, type)
                   ? debug_operand(writer->arena, type, DEBUG_BASE_TYPE)
                   : NULL;
    }
    return type;
}

/* The name of a number type or of a struct that C knows by its tag; else NULL. */
static const char *from_source(struct writer *writer, LLVMValueRef type)
{
    static const char numbers[] =
        "|char|signed char|unsigned char|short|unsigned short|int|unsigned int|long|unsigned long|"
        "long long|unsigned long long|float|double|long double|";
    const char *name = debug_string(writer->arena, type, DEBUG_NAME);
    if (tag_of(type) == TAG_BASE)
        return name && !strchr(name, '|') && is_among(name, numbers) ? name : NULL;
    if (!is_record(type) || !is_usable_name(name) ||
        debug_operand(writer->arena, type, DEBUG_SCOPE))
        return NULL;
    const char *tagged =
        arena_printf(writer->arena, "%s %s", tag_of(type) == TAG_UNION ? "union" : "struct", name);
    declare(writer, tagged);
    return tagged;
}

static const char *pointer_from_source(struct writer *writer, LLVMValueRef pointer,
                                       bool may_be_const)
{
    bool is_const = false;
    LLVMValueRef target =
        underlying(writer, debug_operand(writer->arena, pointer, DEBUG_BASE_TYPE), &is_const);
    const char *name = from_source(writer, target);
    return arena_printf(writer->arena, "%s%s *", is_const && may_be_const ? "const " : "",
                        name ? name : "void");
}

/* `type` is how the IR passes a value that the source calls `source`. */
static const char *spell(struct writer *writer, LLVMTypeRef type, LLVMValueRef source,
                         const char *suffix, bool may_be_const)
{
    source = underlying(writer, source, &(bool){false});
    if (llvm_is_pointer(type) && (tag_of(source) == TAG_POINTER || tag_of(source) == TAG_REFERENCE))
        return pointer_from_source(writer, source, may_be_const);
    bool is_number =
        tag_of(source) == TAG_BASE && llvm_scalar_type(type) == type && !llvm_is_aggregate(type);
    const char *name = NULL;
    if (is_number || (is_record(source) && llvm_is_aggregate(type)))
        name = from_source(writer, source);
    return name ? name
                : from_ir(writer, type,
                          arena_printf(writer->arena, "%s_%s", writer->export->stem, suffix));
}

static const char *spell_extended(struct writer *writer, const char *type, LLVMAttributeIndex index)
{
    if (!llvm_attribute(writer->export->primal, index, "zeroext"))
        return type;
    return !strcmp(type, "signed char") ? "unsigned char"
           : !strcmp(type, "short")     ? "unsigned short"
                                        : type;
}

static const char *result_spelling(struct writer *writer)
{
    LLVMValueRef primal = writer->export->primal;
    LLVMTypeRef type = sret_type(primal) ? sret_type(primal) : result_type(primal);
    return spell_extended(writer, spell(writer, type, writer->source_result, "result", true),
                          LLVMAttributeReturnIndex);
}

static const char *parameter_type(struct writer *writer, struct wrapper_parameter parameter)
{
    LLVMValueRef primal = writer->export->primal;
    unsigned index = parameter.index;
    bool is_primal = parameter.role == ROLE_PRIMAL;
    LLVMTypeRef copied = byval_type(primal, index);
    const char *type = spell(writer, copied ? copied : LLVMTypeOf(LLVMGetParam(primal, index)),
                             writer->source_types[index], writer->names[index], is_primal);
    if (parameter.role == ROLE_ADJOINT || (copied && !is_primal))
        type = join(writer, type, "*");
    if (parameter.role == ROLE_SHADOW && writer->export->width > 1)
        return join(writer, type, "const *");
    if (parameter.role == ROLE_DIRECTION)
        return arena_printf(writer->arena, "const %s", type);
    if (is_primal && !strcmp(type, "void *") && llvm_attribute(primal, index + 1, "readonly"))
        return "const void *";
    return spell_extended(writer, type, index + 1);
}

static const char *parameter_text(struct writer *writer, struct wrapper_parameter parameter)
{
    switch (parameter.role) {
    case ROLE_RESULT:
        return join(writer, result_spelling(writer), "*dresult");
    case ROLE_SEED:
        return join(writer, result_spelling(writer),
                    writer->export->width > 1 ? "const *seed" : "seed");
    case ROLE_LENGTH:
        return arena_printf(writer->arena, "uint64_t %s_length", writer->names[parameter.index]);
    case ROLE_DIRECTION:
        return join(writer, parameter_type(writer, parameter), "direction");
    case ROLE_MATRIX:
        return join(writer, parameter_type(writer, parameter), "dresult");
    case ROLE_TAPE:
        return "void *tape";
    case ROLE_TAPE_RESULT:
        return "void **tape";
    default:
        return join(writer, parameter_type(writer, parameter),
                    arena_printf(writer->arena, "%s%s", parameter.role == ROLE_PRIMAL ? "" : "d",
                                 writer->names[parameter.index]));
    }
}

/* A variable's position among the parameters has no getter, but LLVM prints it. */
static void note_variable(struct writer *writer, LLVMValueRef variable, unsigned hidden)
{
    LLVMValueRef primal = writer->export->primal;
    if (LLVMGetMetadataKind(LLVMValueAsMetadata(variable)) != LLVMDILocalVariableMetadataKind ||
        LLVMDIVariableGetScope(LLVMValueAsMetadata(variable)) != LLVMGetSubprogram(primal))
        return;
    char *text = LLVMPrintValueToString(variable);
    const char *field = strstr(text, ", arg: ");
    unsigned long position = field ? strtoul(field + strlen(", arg: "), NULL, 10) : 0;
    LLVMDisposeMessage(text);
    if (position && position <= LLVMCountParams(primal) - hidden)
        writer->names[position - 1 + hidden] =
            debug_string(writer->arena, variable, DEBUG_VARIABLE_NAME);
}

/* Optimised code lists its variables; unoptimised code declares them in its first block. */
static void read_names(struct writer *writer, unsigned hidden)
{
    LLVMValueRef primal = writer->export->primal;
    LLVMValueRef retained =
        debug_operand(writer->arena, debug_subprogram(primal), DEBUG_RETAINED_NODES);
    for (unsigned i = 0; debug_operand(writer->arena, retained, i); i++)
        note_variable(writer, debug_operand(writer->arena, retained, i), hidden);
    EACH_INSTRUCTION(instruction, LLVMGetEntryBasicBlock(primal))
        LLVM_EACH(LLVMDbgRecordRef, record, LLVMGetFirstDbgRecord(instruction),
                  LLVMGetNextDbgRecord)
            if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordLabel)
                note_variable(writer,
                              LLVMMetadataAsValue(writer->front->context,
                                                  LLVMDbgVariableRecordGetVariable(record)),
                              hidden);
}

static void read_source(struct writer *writer)
{
    struct arena *arena = writer->arena;
    LLVMValueRef primal = writer->export->primal;
    unsigned count = LLVMCountParams(primal), hidden = sret_type(primal) ? 1 : 0;
    LLVMValueRef signature = debug_operand(arena, debug_subprogram(primal), DEBUG_SUBPROGRAM_TYPE);
    LLVMValueRef types = debug_operand(arena, signature, DEBUG_SIGNATURE_TYPES);
    writer->source_result = debug_operand(arena, types, 0);
    writer->source_types = NEW_ARRAY(arena, LLVMValueRef, count);
    writer->names = NEW_ARRAY(arena, const char *, count);
    if (LLVMIsAMDNode(types) && LLVMGetMDNodeNumOperands(types) == count - hidden + 1) {
        for (unsigned i = hidden; i < count; i++)
            writer->source_types[i] = debug_operand(arena, types, i - hidden + 1);
        read_names(writer, hidden);
    }
    string_list taken = {0};
    for (unsigned i = hidden; i < count; i++) {
        const char *name = writer->names[i] ? writer->names[i] : llvm_name(LLVMGetParam(primal, i));
        if (!is_usable_name(name))
            name = arena_printf(arena, "arg%u", i + 1 - hidden);
        while (contains(taken, name) || contains(taken, arena_printf(arena, "d%s", name)) ||
               !is_usable_name(arena_printf(arena, "d%s", name)))
            name = arena_printf(arena, "%s_", name);
        writer->names[i] = name;
        PUSH(arena, taken, name);
        PUSH(arena, taken, arena_printf(arena, "d%s", name));
    }
}

static const char *prototype(struct writer *writer, enum wrapper wrapper)
{
    wrapper_parameters signature = wrapper_signature(writer->arena, writer->export, wrapper);
    const char *list = signature.count ? "" : "void";
    EACH(i, signature)
        list = arena_printf(writer->arena, "%s%s%s", list, i ? ", " : "",
                            parameter_text(writer, signature.at[i]));
    const char *result = wrapper == WRAPPER_REVERSE || wrapper >= WRAPPER_JACOBIAN
                             ? "void"
                             : result_spelling(writer);
    return arena_printf(
        writer->arena, "%s(%s);\n",
        join(writer, result, wrapper_symbol(writer->arena, writer->export, wrapper)), list);
}

const char *header_text(struct front *front, export_list exports)
{
    char *body = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&body, &size);
    struct writer writer = {.front = front, .arena = front->arena, .declarations = out};
    EACH(i, exports) {
        writer.export = &exports.at[i];
        read_source(&writer);
        if (writer.export->defined)
            fputc('\n', out);
        for (enum wrapper wrapper = 0; wrapper < WRAPPER_COUNT; wrapper++)
            if (writer.export->defined >> wrapper & 1)
                fputs(prototype(&writer, wrapper), out);
    }
    fclose(out);
    const char *text = arena_printf(front->arena,
                                    "/* Generated by adcc. */\n#pragma once\n\n"
                                    "#include <stdbool.h>\n#include <stdint.h>\n\n"
                                    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
                                    "%s\n#ifdef __cplusplus\n}\n#endif\n",
                                    body);
    free(body);
    return text;
}
