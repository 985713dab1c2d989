#include "check/values.h"

#include "check/blocks.h"
#include "check/number.h"
#include "check/probe.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, MOST_ELEMENTS = 1 << 24, MARGIN_BYTES = 1 << 24 };

struct reader {
    struct front *front;
    unsigned short random[3];
};

static char *allocate(struct front *front, size_t size)
{
    char *memory = arena_alloc(front->arena, size + ALIGNMENT + 1);
    return memory + -(uintptr_t)memory % ALIGNMENT;
}

static char *allocate_block(struct front *front, size_t size)
{
    char *array = allocate(front, size + 2 * MARGIN_BYTES) + MARGIN_BYTES;
    blocks_add(array - MARGIN_BYTES, MARGIN_BYTES - 1, BLOCK_MARGIN);
    blocks_add(array, size, BLOCK_VARIABLE);
    blocks_add(array + size + 1, MARGIN_BYTES - 1, BLOCK_MARGIN);
    return array;
}

/* Whether the whole text is an integer that fits in so many bits, signed or not. */
static bool parse_integer(const char *text, unsigned bits, long long *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end > text && !*end && !errno &&
           (bits >= 63 || (*value < 1LL << bits && *value >= -(1LL << bits) / 2));
}

static void store_integer(char *address, unsigned bits, long long value)
{
    union {
        int8_t tiny;
        int16_t small;
        int32_t usual;
        int64_t large;
    } any = {.large = value};
    if (bits <= 8)
        any.tiny = (int8_t)value;
    else if (bits <= 16)
        any.small = (int16_t)value;
    else if (bits <= 32)
        any.usual = (int32_t)value;
    memcpy(address, &any, (bits + 7) / 8);
}

static bool parse_scalar(const char *text, LLVMTypeRef type, char *address)
{
    if (llvm_scalar_type(type) != type)
        return false;
    if (number_of(type)) {
        char *end;
        number_store(number_of(type), address, strtold(text, &end));
        return end > text && !*end && isfinite(number_load(number_of(type), address));
    }
    unsigned bits = llvm_is_integer(type) ? LLVMGetIntTypeWidth(type) : 0;
    long long value;
    if (!bits || bits > 64 || !parse_integer(text, bits, &value))
        return false;
    store_integer(address, bits, value);
    return true;
}

static LLVMTypeRef element_type(LLVMContextRef context, const char *name)
{
    return !strcmp(name, "double")  ? LLVMDoubleTypeInContext(context)
           : !strcmp(name, "float") ? LLVMFloatTypeInContext(context)
           : !strcmp(name, "int")   ? LLVMInt32TypeInContext(context)
           : !strcmp(name, "long")  ? LLVMInt64TypeInContext(context)
                                    : NULL;
}

static char *fill_array(struct reader *reader, LLVMTypeRef type, const char *text)
{
    size_t size = LLVMABISizeOfType(reader->front->layout, type);
    long long count;
    if (!parse_integer(text, 32, &count) || count < 0 || count > MOST_ELEMENTS)
        return NULL;
    char *array = allocate_block(reader->front, (size_t)count * size);
    for (size_t i = 0; i < (size_t)count; i++)
        if (number_of(type))
            number_store(number_of(type), array + i * size, 0.5 + erand48(reader->random));
        else
            store_integer(array + i * size, LLVMGetIntTypeWidth(type), (long long)i);
    return array;
}

static char *list_array(struct reader *reader, LLVMTypeRef type, char *text)
{
    size_t size = LLVMABISizeOfType(reader->front->layout, type), count = 1;
    for (const char *c = text; *c; c++)
        count += *c == ',';
    char *array = allocate_block(reader->front, count * size);
    for (size_t i = 0; i < count; i++)
        if (!parse_scalar(strsep(&text, ","), type, array + i * size))
            return NULL;
    return array;
}

static bool parse_array(struct reader *reader, const char *word, char *address)
{
    char *rest = arena_printf(reader->front->arena, "%s", word);
    const char *name = strsep(&rest, ":=");
    LLVMTypeRef type = element_type(reader->front->context, name);
    if (!type || !rest)
        return false;
    char *array =
        word[strlen(name)] == ':' ? fill_array(reader, type, rest) : list_array(reader, type, rest);
    memcpy(address, (void *)&array, sizeof array);
    return array;
}

char *values_frame(struct front *front, LLVMValueRef primal, string_list words)
{
    const char *name = diag_name(front->arena, primal);
    unsigned hidden = sret_type(primal) ? 1 : 0, count = LLVMCountParams(primal) - hidden;
    if (words.count != count) {
        diag_report(front->diag, DIAG_ERROR, NULL, "'%s' has %u parameter%s, but %u value%s given",
                    name, count, count == 1 ? "" : "s", words.count,
                    words.count == 1 ? " is" : "s are");
        diag_report(front->diag, DIAG_NOTE, NULL, "its type in the IR is '%s'",
                    type_name(front->arena, LLVMGlobalGetValueType(primal)));
        diag_report(front->diag, DIAG_HELP, NULL, "give them last, as in '-- 0.5 double:100 100'");
        return NULL;
    }
    struct reader reader = {.front = front, .random = {1, 2, 3}};
    LLVMTypeRef layout = probe_frame_type(front, primal);
    char *frame = allocate(front, LLVMABISizeOfType(front->layout, layout));
    if (hidden) {
        char *result = allocate_block(front, LLVMABISizeOfType(front->layout, sret_type(primal)));
        memcpy(frame, (void *)&result, sizeof result);
    }
    EACH(i, words) {
        LLVMTypeRef type = llvm_member_type(layout, hidden + i);
        char *address = frame + LLVMOffsetOfElement(front->layout, layout, hidden + i);
        bool pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
        if (pointer ? parse_array(&reader, words.at[i], address)
                    : parse_scalar(words.at[i], type, address))
            continue;
        diag_report(front->diag, DIAG_ERROR, NULL,
                    "argument %u of '%s' is a '%s', which '%s' is not", i + 1, name,
                    type_name(front->arena, type), words.at[i]);
        if (pointer)
            diag_report(front->diag, DIAG_HELP, NULL,
                        "an array is TYPE:COUNT or TYPE=VALUE,... where TYPE is double, float, int "
                        "or long and COUNT is at most %d",
                        MOST_ELEMENTS);
        return NULL;
    }
    return frame;
}
