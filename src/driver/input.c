#include "driver/input.h"

#include "driver/crash.h"
#include "driver/limits.h"
#include "driver/target.h"

#include <errno.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16 };

/* LLVM gives no position in a buffer that has no name. */
static const char buffer_name[] = "<input>";

struct bytes {
    char *at;
    size_t count;
};

#define FAIL(diag, ...) (diag_report(diag, DIAG_ERROR, NULL, __VA_ARGS__), false)

static bool read_stream(struct diag *diag, FILE *file, struct bytes *bytes)
{
    FILE *copy = open_memstream(&bytes->at, &bytes->count);
    char chunk[CHUNK_BYTES];
    size_t total = 0;
    while (copy && total <= LIMIT_FILE_BYTES && !feof(file) && !ferror(file) && !ferror(copy))
        total += fwrite(chunk, 1, fread(chunk, 1, sizeof chunk, file), copy);
    int cause = errno;
    bool copied = copy && !ferror(copy);
    if ((copy && fclose(copy)) || !copied || ferror(file))
        return FAIL(diag, "cannot read: %s", strerror(cause));
    return total <= LIMIT_FILE_BYTES ||
           FAIL(diag, "the file is larger than the limit of %d MiB", LIMIT_FILE_BYTES >> 20);
}

static bool read_file(struct diag *diag, const char *path, struct bytes *bytes)
{
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!file)
        return FAIL(diag, "cannot read: %s", strerror(errno));
    bool read = read_stream(diag, file, bytes);
    if (file != stdin)
        fclose(file);
    return read;
}

static bool starts_with(struct bytes bytes, const char *magic)
{
    return bytes.count >= strlen(magic) && !memcmp(bytes.at, magic, strlen(magic));
}

static bool is_bitcode(struct bytes bytes)
{
    return starts_with(bytes, "BC\xc0\xde") || starts_with(bytes, "\xde\xc0\x17\x0b");
}

static bool is_source_name(const char *path)
{
    static const char *const endings[] = {".c", ".h",   ".cc",  ".cpp", ".cxx", ".hpp",
                                          ".f", ".f90", ".F90", ".rs",  ".cu"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT(endings); i++)
        if (!strcmp(ending, endings[i]))
            return true;
    return false;
}

/* What a file is if it cannot be IR, else NULL. */
static const char *recognise(struct bytes bytes)
{
    static const struct {
        const char *magic, *kind;
    } formats[] = {
        {"\177ELF", "an object file or a program"},
        {"\xcf\xfa\xed\xfe", "an object file or a program"},
        {"!<arch>\n", "a library archive"},
        {"\xff\xfe", "UTF-16 text"},
        {"\xfe\xff", "UTF-16 text"},
    };
    for (size_t i = 0; i < COUNT(formats); i++)
        if (starts_with(bytes, formats[i].magic))
            return formats[i].kind;
    return !is_bitcode(bytes) && memchr(bytes.at, 0, bytes.count) ? "binary data" : NULL;
}

static bool reject_kind(struct diag *diag, const char *kind)
{
    diag_report(diag, DIAG_ERROR, NULL, "this is %s; adcc reads LLVM bitcode, or IR as UTF-8 text",
                kind);
    diag_report(diag, DIAG_HELP, NULL, "'clang -O2 -S -emit-llvm FILE.c' makes FILE.ll");
    return false;
}

/* LLVM writes `BUFFER:LINE:COLUMN: error: TEXT`, then the line and a caret. */
static void report_syntax(struct arena *arena, struct diag *diag, char *message)
{
    static const char separator[] = "error: ";
    char *rest = message, *first = strsep(&rest, "\n"), *text = strstr(first, separator);
    const char *name = diag->input, *position = strchr(first, ':');
    if (text && position < text - 2)
        diag->input = arena_printf(arena, "%s%.*s", name, (int)(text - 2 - position), position);
    diag_report(diag, DIAG_ERROR, NULL, "invalid IR: %s", text ? text + strlen(separator) : first);
    diag->input = name;
    for (int i = 0; i < 2 && rest && *rest; i++)
        diag_quote(strsep(&rest, "\n"));
}

static void forget_buffer_name(LLVMModuleRef module)
{
    LLVMSetModuleIdentifier(module, "", 0);
    if (!strcmp(LLVMGetSourceFileName(module, &(size_t){0}), buffer_name))
        LLVMSetSourceFileName(module, "", 0);
}

static LLVMModuleRef parse(struct arena *arena, struct diag *diag, LLVMContextRef context,
                           struct bytes bytes)
{
    if (starts_with(bytes, "\xef\xbb\xbf"))
        bytes = (struct bytes){bytes.at + 3, bytes.count - 3};
    if (recognise(bytes) && !reject_kind(diag, recognise(bytes)))
        return NULL;
    if (!is_bitcode(bytes) && !limits_check_text(diag, bytes.at))
        return NULL;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bytes.at, bytes.count, buffer_name, true);
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMParseIRInContext2(context, buffer, &module, &message)) {
        if (is_source_name(diag->input))
            reject_kind(diag, "source code");
        else
            report_syntax(arena, diag, message);
    } else {
        forget_buffer_name(module);
    }
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

/* Broken debug information costs only the locations in messages. */
static bool verify(struct diag *diag, LLVMModuleRef module)
{
    if (!LLVMVerifyModule(module, LLVMReturnStatusAction, NULL))
        return true;
    LLVMStripModuleDebugInfo(module);
    char *message = NULL;
    bool valid = !LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    char *rest = message, *first = strsep(&rest, "\n");
    if (valid)
        diag_report(diag, DIAG_WARNING, NULL, "ignoring invalid debug information");
    else
        diag_report(diag, DIAG_ERROR, NULL, "invalid IR: %s", first);
    if (!valid && rest && *rest)
        diag_quote(strsep(&rest, "\n"));
    LLVMDisposeMessage(message);
    return valid;
}

static LLVMModuleRef load(struct arena *arena, struct diag *diag, LLVMContextRef context,
                          const char *path)
{
    struct bytes bytes = {0};
    LLVMModuleRef module =
        read_file(diag, path, &bytes) ? parse(arena, diag, context, bytes) : NULL;
    free(bytes.at);
    if (module && !(verify(diag, module) && limits_check_module(arena, diag, module) &&
                    target_complete(diag, module))) {
        LLVMDisposeModule(module);
        return NULL;
    }
    return module;
}

static LLVMModuleRef link_into(struct diag *diag, LLVMModuleRef whole, LLVMModuleRef part)
{
    if (!whole || !part)
        return whole ? whole : part;
    if (!target_matches(whole, part)) {
        diag_report(diag, DIAG_ERROR, NULL, "cannot link IR for '%s' with IR for '%s'",
                    LLVMGetTarget(part), LLVMGetTarget(whole));
        LLVMDisposeModule(part);
        return whole;
    }
    LLVMSetTarget(part, LLVMGetTarget(whole));
    LLVMLinkModules2(whole, part); /* errors reach the context's handler */
    return whole;
}

static void relay(LLVMDiagnosticInfoRef info, void *diag)
{
    LLVMDiagnosticSeverity severity = LLVMGetDiagInfoSeverity(info);
    if (severity != LLVMDSError && severity != LLVMDSWarning)
        return;
    char *text = LLVMGetDiagInfoDescription(info);
    text[strcspn(text, "\n")] = '\0';
    diag_report(diag, severity == LLVMDSError ? DIAG_ERROR : DIAG_WARNING, NULL, "%s", text);
    LLVMDisposeMessage(text);
}

LLVMModuleRef input_read(struct arena *arena, struct diag *diag, LLVMContextRef context,
                         string_list paths)
{
    /* Otherwise the readers abort on invalid IR that has debug information. */
    static const char *const flags[] = {"adcc", "-disable-auto-upgrade-debug-info"};
    LLVMParseCommandLineOptions(COUNT(flags), flags, NULL);
    LLVMContextSetDiagnosticHandler(context, relay, diag);
    LLVMModuleRef whole = NULL;
    EACH(i, paths) {
        diag->input = strcmp(paths.at[i], "-") ? paths.at[i] : "<stdin>";
        crash_blame(arena_printf(arena, "%s: error: invalid IR: LLVM cannot read it", diag->input));
        whole = link_into(diag, whole, load(arena, diag, context, paths.at[i]));
    }
    crash_blame(NULL);
    if (paths.count > 1)
        diag->input = NULL;
    if (whole && diag->errors)
        LLVMDisposeModule(whole);
    return diag->errors ? NULL : whole;
}
