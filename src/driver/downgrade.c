/* Intrinsics and memory attributes are changed in the module, and syntax in its text. */
#include "driver/downgrade.h"

#include "support/llvm.h"
#include "support/names.h"

#include <ctype.h>
#include <string.h>

/* Two bits for each place. errno was once part of the rest, and the targets' own state part of
 * inaccessible memory; a place that equals the rest is not printed. */
static void merge_memory_places(LLVMValueRef holder)
{
    enum { INACCESSIBLE = 2, ERRNO = 4, REST = 6, TARGET = 8, SECOND_TARGET = 10 };
    LLVMAttributeRef old = llvm_attribute(holder, LLVMAttributeFunctionIndex, "memory");
    uint64_t bits = old ? LLVMGetEnumAttributeValue(old) : 0;
    uint64_t rest = (bits >> ERRNO | bits >> REST) & 3;
    uint64_t hidden = (bits >> TARGET | bits >> SECOND_TARGET) & 3 & ~rest;
    uint64_t merged = (bits & 0xf) | hidden << INACCESSIBLE | rest << ERRNO | rest << REST |
                      rest << TARGET | rest << SECOND_TARGET;
    if (merged == bits)
        return;
    LLVMAttributeRef new = LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(holder)),
                                                   LLVMGetEnumAttributeKind(old), merged);
    (LLVMIsAFunction(holder) ? LLVMAddAttributeAtIndex
                             : LLVMAddCallSiteAttribute)(holder, LLVMAttributeFunctionIndex, new);
}

struct old_call {
    struct front *front;
    LLVMValueRef call;
    const char *name; /* of the intrinsic */
};

static LLVMValueRef call_named(struct old_call c, const char *name, value_list arguments)
{
    LLVMTypeRef *types = NEW_ARRAY(c.front->arena, LLVMTypeRef, arguments.count);
    EACH(i, arguments)
        types[i] = LLVMTypeOf(arguments.at[i]);
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(c.call), types, arguments.count, false);
    return LLVMBuildCall2(c.front->builder, type, llvm_declare(c.front->module, name, type),
                          arguments.at, arguments.count, "");
}

/* Each of these returns what replaces the call, which is the call itself if nothing does, or NULL
 * if there is no way. */
static LLVMValueRef drop(struct old_call c)
{
    return c.call;
}

static LLVMValueRef call_libm(struct old_call c)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(c.call));
    if (kind != LLVMDoubleTypeKind && kind != LLVMFloatTypeKind && kind != LLVMX86_FP80TypeKind)
        return NULL;
    const char *stem = c.name + strlen("llvm.");
    value_list arguments = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(c.call); i++)
        PUSH(c.front->arena, arguments, LLVMGetOperand(c.call, i));
    const char *suffix = kind == LLVMDoubleTypeKind ? "" : kind == LLVMFloatTypeKind ? "f" : "l";
    return call_named(c,
                      arena_printf(c.front->arena, "%.*s%s", (int)strcspn(stem, "."), stem, suffix),
                      arguments);
}

static LLVMValueRef compare_both_ways(struct old_call c)
{
    LLVMBuilderRef b = c.front->builder;
    LLVMIntPredicate above = c.name[strlen("llvm.")] == 's' ? LLVMIntSGT : LLVMIntUGT;
    LLVMValueRef ways[2];
    for (unsigned i = 0; i < 2; i++)
        ways[i] = LLVMBuildZExt(
            b, LLVMBuildICmp(b, above, LLVMGetOperand(c.call, i), LLVMGetOperand(c.call, !i), ""),
            LLVMTypeOf(c.call), "");
    return LLVMBuildSub(b, ways[0], ways[1], "");
}

/* The alignment was an operand, after the address. */
static LLVMValueRef pass_alignment(struct old_call c)
{
    unsigned address = llvm_is_void(LLVMTypeOf(c.call));
    LLVMAttributeRef align = llvm_attribute(c.call, address + 1, "align");
    value_list arguments = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(c.call); i++) {
        PUSH(c.front->arena, arguments, LLVMGetOperand(c.call, i));
        if (i == address)
            PUSH(c.front->arena, arguments,
                 LLVMConstInt(LLVMInt32TypeInContext(c.front->context),
                              align ? LLVMGetEnumAttributeValue(align) : 1, false));
    }
    return call_named(c, c.name, arguments);
}

static const struct new_intrinsic {
    const char *names;
    unsigned since;
    LLVMValueRef (*replace)(struct old_call c);
} new_intrinsics[] = {
    {"llvm.tan.* llvm.a[sc][io][ns].* llvm.atan.* llvm.sinh.* llvm.cosh.* llvm.tanh.*", 19,
     call_libm},
    {"llvm.[su]cmp.*", 19, compare_both_ways},
    {"llvm.atan2.*", 20, call_libm},
    {"llvm.fake.use", 20, drop},
    {"llvm.sincos.* llvm.m[ai][xn]imumnum.*", 20, NULL},
    {"llvm.modf.* llvm.sincospi.* llvm.nvvm.barrier.cta.*", 21, NULL},
    {"llvm.lifetime.*", 22, drop},
    {"llvm.masked.load.* llvm.masked.store.* llvm.masked.gather.* llvm.masked.scatter.*", 22,
     pass_alignment},
};

static void replace_intrinsic(struct front *front, LLVMValueRef function,
                              const struct new_intrinsic *row, unsigned version)
{
    const char *name = arena_printf(front->arena, "%s", llvm_name(function));
    LLVMSetValueName2(function, "", 0);
    EACH_USE(use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        LLVMPositionBuilderBefore(front->builder, call);
        LLVMValueRef new = row->replace ? row->replace((struct old_call){front, call, name}) : NULL;
        if (!new) {
            diag_report(front->diag, DIAG_ERROR, NULL, "LLVM %u has no '%s'", version, name);
            return;
        }
        if (LLVMGetFirstUse(call))
            LLVMReplaceAllUsesWith(call, new);
        LLVMInstructionEraseFromParent(call);
    }
    LLVMDeleteFunction(function);
}

void downgrade_module(struct front *front, unsigned version)
{
    const struct names *index = NAMES_INDEX(front->arena, new_intrinsics);
    value_list functions = {0};
    EACH_FUNCTION(function, front->module) {
        merge_memory_places(function);
        EACH_BLOCK(block, function)
            EACH_INSTRUCTION(instruction, block)
                if (llvm_is_call(instruction))
                    merge_memory_places(instruction);
        PUSH(front->arena, functions, function);
    }
    EACH(i, functions) {
        const struct new_intrinsic *row = names_find(index, llvm_name(functions.at[i]));
        if (row && version < row->since)
            replace_intrinsic(front, functions.at[i], row, version);
    }
}

/* In a pattern, `(...)` is any text in balanced parentheses, `%d` is a number, `%w` a word, `%f`
 * any flags of an instruction, and `%l` the rest of the line. The first that matches decides. */
static const struct new_syntax {
    unsigned since;
    const char *pattern, *replacement;
} new_syntax[] = {
    {19, "    #dbg_%l", ""},
    {19, " getelementptr inbounds%f", " getelementptr inbounds"},
    {19, " getelementptr%f", " getelementptr"},
    {19, " trunc%f", " trunc"},
    {19, " uitofp%f", " uitofp"},
    {19, " inrange(...)", ""},
    {19, ", !\"expected\", i32", ", i32"},
    {19, " range(...)", ""},
    {19, " initializes(...)", ""},
    {19, " @llvm.va_start.p0", " @llvm.va_start"},
    {19, " @llvm.va_copy.p0", " @llvm.va_copy"},
    {19, " @llvm.va_end.p0", " @llvm.va_end"},
    {20, " icmp samesign", " icmp"},
    {20, " fpext%f", " fpext"},
    {20, " fptrunc%f", " fptrunc"},
    {21, " captures(none)", " nocapture"},
    {21, " captures(...)", ""},
    {21, " dead_on_return", ""},
    {21, ", atomGroup: %d", ""},
    {21, ", atomRank: %d", ""},
    {21, ", keyInstructions: %w", ""},
    {22, " nocreateundeforpoison", ""},
    {22, " ptrtoaddr", " ptrtoint"},
    {22, ", dataSize: %d", ""},
};

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static const char *skip_parentheses(const char *text)
{
    int depth = 0;
    do
        depth += (*text == '(') - (*text == ')');
    while (*text++ && depth);
    return text;
}

static const char *skip_flags(const char *text)
{
    static const char *const flags[] = {" fast",     " reassoc", " nnan", " ninf", " nsz", " arcp",
                                        " contract", " afn",     " nusw", " nuw",  " nsw", " nneg"};
    for (size_t i = 0; i < COUNT(flags); i++)
        if (strncmp(text, flags[i], strlen(flags[i])) == 0)
            text += strlen(flags[i]);
    return text;
}

static const char *skip_class(const char *text, char class)
{
    if (class == 'f')
        return skip_flags(text);
    if (class == 'l')
        return text + strcspn(text, "\n") + 1;
    while (class == 'd' ? isdigit((unsigned char)*text) : is_word(*text))
        text++;
    return text;
}

/* The end of the match, or NULL. A match does not end inside a word. */
static const char *match(const char *text, const char *pattern)
{
    while (*pattern) {
        if (*text == '(' && strncmp(pattern, "(...)", strlen("(...)")) == 0) {
            text = skip_parentheses(text);
            pattern += strlen("(...)");
        } else if (*pattern == '%') {
            text = skip_class(text, pattern[1]);
            pattern += 2;
        } else if (*text++ != *pattern++) {
            return NULL;
        }
    }
    return is_word(text[-1]) && is_word(*text) ? NULL : text;
}

/* No replacement is longer than what it replaces. */
const char *downgrade_text(struct arena *arena, const char *text, unsigned version)
{
    char *start = arena_alloc(arena, strlen(text) + 1), *next = start;
    bool quoted = false;
    while (*text) {
        const char *end = NULL;
        for (size_t i = 0; !quoted && !end && strchr(" ,", *text) && i < COUNT(new_syntax); i++)
            if (version < new_syntax[i].since && (end = match(text, new_syntax[i].pattern)))
                next = stpcpy(next, new_syntax[i].replacement);
        if (end) {
            text = end;
            continue;
        }
        quoted = *text != '\n' && quoted != (*text == '"');
        *next++ = *text++;
    }
    return start;
}
