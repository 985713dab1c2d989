/* A message is one line, then an excerpt: the source line where debug information leads to one,
 * else the function's name and the instruction. */
#include "support/diag.h"

#include "support/debuginfo.h"
#include "support/llvm.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_INLINED_CALLS = 5 };
enum { EXCERPT_COLUMNS = 200, RUST_HASH_LENGTH = sizeof "::h0123456789abcdef" - 1 };

/* LLVM-C has no demangler, but libLLVM exports its own. A std::string_view is passed as its length
 * and its pointer. Both return NULL or memory from malloc. */
char *demangle_itanium(size_t length, const char *name, bool with_parameters) __asm__(
    "_ZN4llvm15itaniumDemangleESt17basic_string_viewIcSt11char_traitsIcEEb");
char *demangle_rust(size_t length, const char *name) __asm__(
    "_ZN4llvm12rustDemangleESt17basic_string_viewIcSt11char_traitsIcEE");

struct place {
    const char *folder, *file;
    unsigned line, column; /* 0 where unknown */
};

static struct place locate(struct arena *arena, LLVMValueRef where)
{
    struct place place = {0};
    if (LLVMIsAInstruction(where) || LLVMIsAFunction(where) || LLVMIsAGlobalVariable(where))
        place.line = LLVMGetDebugLocLine(where);
    if (!place.line)
        return place;
    unsigned length = 0;
    const char *text = LLVMGetDebugLocDirectory(where, &length);
    place.folder = arena_printf(arena, "%.*s", (int)length, length ? text : "");
    text = LLVMGetDebugLocFilename(where, &length);
    place.file = arena_printf(arena, "%.*s", (int)length, length ? text : "");
    place.column = LLVMIsAInstruction(where) ? LLVMGetDebugLocColumn(where) : 0;
    return place;
}

static const char *spell_place(struct arena *arena, const char *file, struct place place)
{
    return place.column ? arena_printf(arena, "%s:%u:%u", file, place.line, place.column)
                        : arena_printf(arena, "%s:%u", file, place.line);
}

/* Text from the input must not drive the terminal. */
static void put_printable(const char *text, size_t limit)
{
    for (size_t i = 0; text[i] && i < limit; i++)
        fputc(iscntrl((unsigned char)text[i]) && text[i] != '\t' ? '?' : text[i], stderr);
    if (strlen(text) > limit)
        fputs("...", stderr);
}

static void paint(const struct diag *diag, const char *style)
{
    if (diag->colour)
        fprintf(stderr, "\033[%sm", style);
}

static const char *source_line(struct arena *arena, struct place place)
{
    const char *path = place.file[0] == '/' || !place.folder[0]
                           ? place.file
                           : arena_printf(arena, "%s/%s", place.folder, place.file);
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return NULL;
    char *line = NULL;
    size_t capacity = 0;
    unsigned number = 0;
    while (number < place.line && getline(&line, &capacity, file) >= 0)
        number++;
    const char *found = NULL;
    if (line && number == place.line)
        found = arena_printf(arena, "%.*s", (int)strcspn(line, "\r\n"), line);
    free(line);
    fclose(file);
    return found;
}

static void show_source(const struct diag *diag, struct arena *arena, struct place place)
{
    const char *line = source_line(arena, place);
    if (!line)
        return;
    int margin = fprintf(stderr, "%5u ", place.line);
    fputs("| ", stderr);
    put_printable(line, EXCERPT_COLUMNS);
    fputc('\n', stderr);
    if (!place.column || place.column > MIN(strlen(line), EXCERPT_COLUMNS))
        return;
    fprintf(stderr, "%*s| ", margin, "");
    for (unsigned i = 0; i + 1 < place.column; i++)
        if ((line[i] & 0xc0) != 0x80) /* UTF-8 continuation bytes take no column */
            fputc(line[i] == '\t' ? '\t' : ' ', stderr);
    paint(diag, "1;32");
    fputc('^', stderr);
    paint(diag, "0");
    fputc('\n', stderr);
}

void diag_quote(const char *line)
{
    fputs("    ", stderr);
    put_printable(line, EXCERPT_COLUMNS);
    fputc('\n', stderr);
}

static void show_instruction(struct arena *arena, LLVMValueRef instruction)
{
    char *text = LLVMPrintValueToString(instruction);
    text[strcspn(text, "\n")] = '\0';
    diag_quote(arena_printf(arena, "in '%s': %s", diag_source_function(arena, instruction),
                            text + strspn(text, " ")));
    LLVMDisposeMessage(text);
}

static void print_heading(const struct diag *diag, const char *place, enum severity severity,
                          const char *text)
{
    static const struct {
        const char *word, *style;
    } severities[] = {
        [DIAG_ERROR] = {"error", "1;31"}, [DIAG_WARNING] = {"warning", "1;35"},
        [DIAG_ADVICE] = {"note", "1;36"}, [DIAG_NOTE] = {"note", "1;36"},
        [DIAG_HELP] = {"help", "1;32"},
    };
    if (place) {
        paint(diag, "1");
        put_printable(place, SIZE_MAX);
        fputs(": ", stderr);
    }
    paint(diag, severities[severity].style);
    fprintf(stderr, "%s: ", severities[severity].word);
    paint(diag, "0");
    put_printable(text, SIZE_MAX);
    fputc('\n', stderr);
}

static const char *function_at(struct arena *arena, LLVMValueRef instruction,
                               LLVMMetadataRef location)
{
    const char *name =
        debug_string(arena, debug_subprogram_at(arena, instruction, location), DEBUG_NAME);
    return name ? name : "?";
}

/* Calls inside installed libraries are left out, since nobody will change those. */
static void show_inlined_calls(const struct diag *diag, struct arena *arena,
                               LLVMValueRef instruction)
{
    LLVMMetadataRef callee = LLVMInstructionGetDebugLoc(instruction), call;
    for (int shown = 0; shown < MOST_INLINED_CALLS && (call = LLVMDILocationGetInlinedAt(callee));
         callee = call) {
        LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(call));
        unsigned length = 0;
        const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
        struct place place = {.file = arena_printf(arena, "%.*s", (int)length, name),
                              .line = LLVMDILocationGetLine(call),
                              .column = LLVMDILocationGetColumn(call)};
        if (!place.line || !length ||
            strstr(place.file, "usr/") == place.file + (*place.file == '/'))
            continue;
        print_heading(diag, spell_place(arena, place.file, place), DIAG_NOTE,
                      arena_printf(arena, "'%s' is called from '%s'",
                                   function_at(arena, instruction, callee),
                                   function_at(arena, instruction, call)));
        shown++;
    }
}

void diag_report(struct diag *diag, enum severity severity, LLVMValueRef where, const char *format,
                 ...)
{
    bool leads = severity < DIAG_NOTE;
    if (leads)
        diag->hiding = diag->quiet && severity != DIAG_ERROR;
    if (diag->hiding)
        return;
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&arena, format, arguments);
    va_end(arguments);

    struct place place = locate(&arena, where);
    const char *input = diag->input ? diag->input : "adcc";
    print_heading(diag,
                  place.line ? spell_place(&arena, place.file, place)
                  : leads    ? input
                             : NULL,
                  severity, text);
    if (place.line)
        show_source(diag, &arena, place);
    else if (LLVMIsAInstruction(where))
        show_instruction(&arena, where);
    if (place.line && LLVMIsAInstruction(where) && severity != DIAG_ADVICE)
        show_inlined_calls(diag, &arena, where);
    diag->lacked_source |=
        !place.line && LLVMIsAInstruction(where) && !debug_subprogram(llvm_function_of(where));
    diag->errors += severity == DIAG_ERROR;
    arena_release(&arena);
}

/* flang writes _Q, then scopes and the entity, each an upper-case tag and a lower-case name. */
static const char *fortran_name(const char *symbol)
{
    const char *name = symbol;
    for (const char *c = symbol; *c; c++)
        if (isupper((unsigned char)*c) && c[1])
            name = c + 1;
    return name;
}

static const char *demangle(struct arena *arena, const char *symbol)
{
    if (!strncmp(symbol, "_Q", 2))
        return arena_printf(arena, "%s", fortran_name(symbol));
    char *demangled = NULL;
    if (!strncmp(symbol, "_Z", 2))
        demangled = demangle_itanium(strlen(symbol), symbol, false);
    else if (!strncmp(symbol, "_R", 2))
        demangled = demangle_rust(strlen(symbol), symbol);
    char *name = arena_printf(arena, "%s", demangled ? demangled : symbol);
    free(demangled);
    size_t length = strlen(name);
    char *hash = length > RUST_HASH_LENGTH ? name + length - RUST_HASH_LENGTH : NULL;
    if (hash && !strncmp(hash, "::h", 3) && !hash[3 + strspn(hash + 3, "0123456789abcdef")])
        *hash = '\0';
    return name;
}

/* adcc.h's templates make their calls through these. */
static bool is_adapter(LLVMValueRef function)
{
    static const char prefix[] = "_ZN4adcc6detail7AdapterI";
    return !strncmp(llvm_name(function), prefix, strlen(prefix));
}

/* An adapter ends with one parameter for each argument, after as many others and one or two more.
 */
unsigned diag_argument(LLVMValueRef function, unsigned index)
{
    if (is_adapter(function))
        return index - LLVMCountParams(function) / 2;
    return index + !llvm_attribute(function, 1, "sret");
}

static const char *first_template_argument(struct arena *arena, const char *name)
{
    const char *start = strchrnul(name, '<'), *end = start + (*start != '\0');
    for (int depth = 0; *end && (depth || *end != ','); end++)
        depth += (*end == '<' || *end == '(') - (*end == '>' || *end == ')');
    return *start ? arena_printf(arena, "%.*s", (int)(end - start - 1), start + 1) : name;
}

/* A forwarder goes by the function that it calls, and an adapter by what it was given to call. */
const char *diag_name(struct arena *arena, LLVMValueRef global)
{
    static const char first[] = DIAG_FORWARDER_MARK "0.";
    char *symbol = arena_printf(arena, "%s", llvm_name(global));
    char *mark = strstr(symbol, DIAG_FORWARDER_MARK);
    if (mark && is_adapter(global) && !strncmp(mark, first, strlen(first)))
        return demangle(arena, mark + strlen(first));
    if (mark)
        *mark = '\0';
    const char *name = demangle(arena, symbol);
    return is_adapter(global) ? first_template_argument(arena, name) : name;
}

const char *diag_source_function(struct arena *arena, LLVMValueRef instruction)
{
    LLVMValueRef function = llvm_function_of(instruction);
    const char *name = debug_string(arena, debug_source_subprogram(arena, instruction), DEBUG_NAME);
    return name ? name : diag_name(arena, function);
}

const char *diag_place(struct arena *arena, LLVMValueRef instruction)
{
    struct place place = locate(arena, instruction);
    if (!place.line)
        return arena_printf(arena, "in %s", diag_source_function(arena, instruction));
    return spell_place(arena, basename(place.file), place);
}

const char *diag_operation(struct arena *arena, LLVMValueRef instruction)
{
    if (!instruction)
        return "this function";
    LLVMValueRef callee = llvm_is_call(instruction) ? llvm_callee(instruction) : NULL;
    const char *place = diag_place(arena, instruction);
    return callee ? arena_printf(arena, "'%s' (%s)", diag_name(arena, callee), place)
                  : arena_printf(arena, "an operation (%s)", place);
}
