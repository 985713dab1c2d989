/* Decides which functions get wrappers, under what names and with which parameters active. Debug
 * information has no say, so that -g changes no signature. */
#include "request/export.h"

#include "support/map.h"
#include "support/spelling.h"

#include <ctype.h>
#include <string.h>

/* `ns::f<int>` becomes `ns_f_int`. */
static const char *identifier(struct arena *arena, const char *name)
{
    char *text = arena_alloc(arena, strlen(name) + 2), *end = text;
    bool gap = false;
    for (; *name; name++) {
        bool kept = isalnum((unsigned char)*name) || *name == '_';
        if (kept && (end > text ? gap : isdigit((unsigned char)*name)))
            *end++ = '_';
        if (kept)
            *end++ = *name;
        gap = !kept;
    }
    return text;
}

struct export export_default(struct front *front, LLVMValueRef primal, const char *name)
{
    struct export export = {.primal = primal, .stem = identifier(front->arena, name)};
    export.active = NEW_ARRAY(front->arena, bool, LLVMCountParams(primal));
    for (unsigned i = 0; i < LLVMCountParams(primal); i++)
        export.active[i] =
            default_activity(LLVMTypeOf(LLVMGetParam(primal, i)), MODE_GRADIENT) != ACTIVITY_CONST;
    return export;
}

static value_list functions_named(struct front *front, const char *name, struct spelling *spelling)
{
    value_list found = {0};
    LLVMValueRef exact = LLVMGetNamedFunction(front->module, name);
    LLVMValueRef alias = LLVMGetNamedGlobalAlias(front->module, name, strlen(name));
    if (alias)
        exact = LLVMIsAFunction(LLVMAliasGetAliasee(alias));
    if (exact) {
        PUSH(front->arena, found, exact);
        return found;
    }
    EACH_FUNCTION(function, front->module) {
        if (LLVMIsDeclaration(function))
            continue;
        const char *written = diag_name(front->arena, function);
        if (!strcmp(written, name))
            PUSH(front->arena, found, function);
        spelling_offer(spelling, written);
    }
    return found;
}

static LLVMValueRef find_function(struct front *front, const char *name)
{
    struct spelling spelling = {.typed = name};
    value_list found = functions_named(front, name, &spelling);
    if (!found.count) {
        diag_report(front->diag, DIAG_ERROR, NULL, "no function named '%s' in the input", name);
        spelling_suggest(&spelling, front->diag, "");
        if (!spelling.best)
            diag_report(front->diag, DIAG_HELP, NULL,
                        "a static or inline function leaves no body unless it is called and not "
                        "inlined; give it external linkage");
    } else if (found.count > 1) {
        diag_report(front->diag, DIAG_ERROR, NULL, "'%s' names %u functions", name, found.count);
        EACH(i, found)
            diag_report(front->diag, DIAG_HELP, found.at[i], "this one is '%s'",
                        llvm_name(found.at[i]));
    } else if (is_differentiable(front, found.at[0], NULL)) {
        return found.at[0];
    }
    return NULL;
}

static bool set_activity(struct front *front, struct export *export, unsigned index,
                         const char *word)
{
    if (!strcmp(word, "const")) {
        export->active[index] = false;
    } else if (strcmp(word, "active") != 0) {
        diag_report(front->diag, DIAG_ERROR, NULL,
                    "unknown activity '%s': it must be 'active' or 'const'", word);
        return false;
    } else if (!export->active[index]) {
        diag_report(front->diag, DIAG_ERROR, export->primal,
                    "a parameter of type '%s' of '%s' cannot be active",
                    type_name(front->arena, LLVMTypeOf(LLVMGetParam(export->primal, index))),
                    diag_name(front->arena, export->primal));
        return false;
    }
    return true;
}

static bool set_activities(struct front *front, struct export *export, char *list)
{
    unsigned hidden = sret_type(export->primal) ? 1 : 0;
    unsigned count = LLVMCountParams(export->primal) - hidden, given = 0;
    for (char *word; (word = strsep(&list, ",")); given++)
        if (given < count && !set_activity(front, export, hidden + given, word))
            return false;
    if (given != count) {
        diag_report(front->diag, DIAG_ERROR, export->primal,
                    "'%s' has %u parameter%s, but the list of activities has %u",
                    diag_name(front->arena, export->primal), count, count == 1 ? "" : "s", given);
        diag_report(front->diag, DIAG_NOTE, NULL, "its type in the IR is '%s'",
                    type_name(front->arena, LLVMGlobalGetValueType(export->primal)));
    }
    return given == count;
}

export_list exports_named(struct front *front, string_list specifications)
{
    export_list exports = {0};
    EACH(i, specifications) {
        char *name = arena_printf(front->arena, "%s", specifications.at[i]);
        char *colon = strrchr(name, ':');
        bool has_list = colon && (colon == name || colon[-1] != ':'); /* not part of a C++ name */
        if (has_list)
            *colon = '\0';
        LLVMValueRef primal = find_function(front, name);
        if (!primal)
            continue;
        struct export export = export_default(front, primal, name);
        if (!has_list || set_activities(front, &export, colon + 1))
            PUSH(front->arena, exports, export);
    }
    return exports;
}

static bool holds_floats(LLVMTypeRef type)
{
    return default_activity(type, MODE_GRADIENT) == ACTIVITY_OUT;
}

static bool computes_floats(struct arena *arena, struct map *seen, LLVMValueRef function)
{
    if (!function || !map_add(arena, seen, function))
        return false;
    EACH_BLOCK(block, function)
        EACH_INSTRUCTION(instruction, block)
            if (llvm_is_float(LLVMTypeOf(instruction)) ||
                (llvm_is_call(instruction) &&
                 computes_floats(arena, seen, llvm_callee(instruction))))
                return true;
    return false;
}

/* A pointer does not say what it points to, so it counts if the code computes with floats. */
static bool has_float_interface(struct front *front, LLVMValueRef function)
{
    bool floats = holds_floats(result_type(function)), pointers = false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
        floats |= holds_floats(type);
        pointers |= default_activity(type, MODE_GRADIENT) == ACTIVITY_DUP;
    }
    return floats || (pointers && computes_floats(front->arena, &(struct map){0}, function));
}

static bool is_exported(LLVMValueRef function)
{
    LLVMLinkage linkage = LLVMGetLinkage(function);
    return !LLVMIsDeclaration(function) && strcmp(llvm_name(function), "main") != 0 &&
           (linkage == LLVMExternalLinkage || linkage == LLVMWeakAnyLinkage ||
            linkage == LLVMWeakODRLinkage);
}

/* Overloads would share a stem, so they go by their symbols. */
static void separate_overloads(struct front *front, export_list exports)
{
    bool *shared = NEW_ARRAY(front->arena, bool, exports.count);
    EACH(i, exports)
        for (unsigned k = 0; k < i; k++)
            if (!strcmp(exports.at[i].stem, exports.at[k].stem))
                shared[i] = shared[k] = true;
    EACH(i, exports)
        if (shared[i])
            exports.at[i].stem = identifier(front->arena, llvm_name(exports.at[i].primal));
}

export_list exports_found(struct front *front)
{
    export_list exports = {0};
    EACH_FUNCTION(function, front->module) {
        if (!is_exported(function) || !has_float_interface(front, function))
            continue;
        const char *name = diag_name(front->arena, function);
        if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function))) {
            diag_report(front->diag, DIAG_WARNING, function, "skipping '%s', which is variadic",
                        name);
            continue;
        }
        PUSH(front->arena, exports, export_default(front, function, name));
        LAST(exports).optional = true;
    }
    separate_overloads(front, exports);
    return exports;
}
