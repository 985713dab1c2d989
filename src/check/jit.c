/* Every definition that is loaded becomes external, so that a later copy can refer to it by name.
 */
#include "check/jit.h"

#include "check/instrument.h"
#include "request/registrations.h"
#include "support/map.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/LLJIT.h>
#include <string.h>

struct jit {
    struct front *front;
    LLVMOrcLLJITRef engine;
    jit_editor *edit;
    void *context;
    struct map loaded; /* of the front's functions and globals */
    unsigned loads;
};

static bool succeeds(struct jit *jit, LLVMErrorRef error)
{
    if (!error)
        return true;
    char *message = LLVMGetErrorMessage(error);
    message[strcspn(message, "\n")] = '\0';
    struct diag *diag = jit->front->diag;
    if (!diag->errors) { /* the first error is the cause of the rest */
        diag_report(diag, DIAG_ERROR, NULL, "cannot run the program: %s", message);
        if (strstr(message, "Symbols not found"))
            diag_report(diag, DIAG_HELP, NULL,
                        "give adcc the IR that defines them, or their library with '--load FILE'");
    }
    LLVMDisposeErrorMessage(message);
    return false;
}

static void relay(void *jit, LLVMErrorRef error)
{
    succeeds(jit, error);
}

static bool add_object(struct jit *jit, const char *path)
{
    LLVMMemoryBufferRef buffer = NULL;
    char *message = NULL;
    if (!LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message))
        return succeeds(jit, LLVMOrcLLJITAddObjectFile(
                                 jit->engine, LLVMOrcLLJITGetMainJITDylib(jit->engine), buffer));
    diag_report(jit->front->diag, DIAG_ERROR, NULL, "cannot read '%s': %s", path, message);
    LLVMDisposeMessage(message);
    return false;
}

static bool add_library(struct jit *jit, const char *path)
{
    const char *ending = strrchr(path, '.');
    if (ending && !strcmp(ending, ".o"))
        return add_object(jit, path);
    LLVMOrcDefinitionGeneratorRef generator = NULL;
    LLVMErrorRef error =
        ending && !strcmp(ending, ".a")
            ? LLVMOrcCreateStaticLibrarySearchGeneratorForPath(
                  &generator, LLVMOrcLLJITGetObjLinkingLayer(jit->engine), path)
            : LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&generator, path, 0, NULL, NULL);
    if (!error)
        LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit->engine), generator);
    return succeeds(jit, error);
}

struct jit *jit_create(struct front *front, string_list libraries, jit_editor *edit, void *context)
{
    struct jit *jit = NEW(front->arena, struct jit);
    *jit = (struct jit){.front = front, .edit = edit, .context = context};
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    if (!succeeds(jit, LLVMOrcCreateLLJIT(&jit->engine, NULL)))
        return NULL;
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit->engine), relay,
                                            jit);
    EACH(i, libraries)
        if (!add_library(jit, libraries.at[i])) {
            jit_dispose(jit);
            return NULL;
        }
    return jit;
}

void jit_dispose(struct jit *jit)
{
    succeeds(jit, LLVMOrcDisposeLLJIT(jit->engine));
}

static value_list definitions(struct front *front)
{
    value_list list = {0};
    EACH_FUNCTION(function, front->module)
        if (!LLVMIsDeclaration(function))
            PUSH(front->arena, list, function);
    EACH_GLOBAL(global, front->module)
        if (!LLVMIsDeclaration(global))
            PUSH(front->arena, list, global);
    return list;
}

static LLVMValueRef namesake(const struct front *front, LLVMValueRef global)
{
    return (LLVMIsAFunction(global) ? LLVMGetNamedFunction : LLVMGetNamedGlobal)(front->module,
                                                                                 llvm_name(global));
}

static uint64_t priority_of(LLVMValueRef row)
{
    return LLVMConstIntGetZExtValue(LLVMGetAggregateElement(row, 0));
}

/* Each row is {priority, function, data}. */
static void call_constructors(struct front *copy)
{
    LLVMValueRef table = LLVMGetNamedGlobal(copy->module, "llvm.global_ctors");
    LLVMValueRef rows = table ? LLVMIsAConstantArray(LLVMGetInitializer(table)) : NULL;
    value_list sorted = {0};
    for (int i = 0; rows && i < LLVMGetNumOperands(rows); i++) {
        LLVMValueRef row = LLVMGetOperand(rows, i);
        PUSH(copy->arena, sorted, row);
        unsigned k = sorted.count - 1;
        for (; k && priority_of(sorted.at[k - 1]) > priority_of(row); k--)
            sorted.at[k] = sorted.at[k - 1];
        sorted.at[k] = row;
    }
    EACH(i, sorted)
        if (LLVMIsAFunction(LLVMGetAggregateElement(sorted.at[i], 1)))
            fit_call(copy, LLVMGetAggregateElement(sorted.at[i], 1), (value_list){0});
}

static LLVMValueRef begin_procedure(struct jit *jit, struct front *copy, const char *name)
{
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(copy->context), NULL, 0, false);
    LLVMValueRef function = LLVMAddFunction(
        copy->module, arena_printf(copy->arena, "adcc.%s.%u", name, jit->loads), type);
    build_body(copy, function);
    return function;
}

/* An undefined symbol fails the whole module, so what the roots do not need must go. */
static void keep_needed(struct jit *jit, struct front *copy, value_list roots)
{
    LLVM_EACH(LLVMValueRef, alias, LLVMGetFirstGlobalAlias(copy->module), LLVMGetNextGlobalAlias) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMPrivateLinkage);
    }
    value_list all = definitions(copy);
    EACH(i, all) {
        LLVMValueRef global = all.at[i], original = namesake(jit->front, global);
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage) {
            LLVMDeleteGlobal(global);
        } else if (original && map_get(&jit->loaded, original)) {
            instrument_redeclare(copy, global, LLVMGlobalGetValueType(global));
        } else if (original && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage) {
            LLVMSetComdat(global, NULL);
            LLVMSetLinkage(global, LLVMInternalLinkage);
        }
    }
    EACH(i, roots)
        LLVMSetLinkage(namesake(copy, roots.at[i]), LLVMExternalLinkage);
    llvm_run_passes(copy->module, "elim-avail-extern,globaldce");
}

/* Variables that live in registers need no hooks. The quick code generator is fast enough for code
 * that spends its time in those. */
static void simplify(struct front *copy)
{
    EACH_FUNCTION(function, copy->module) {
        llvm_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        llvm_remove_attribute(function, LLVMAttributeFunctionIndex, "memory");
    }
    llvm_run_passes(copy->module, "function(mem2reg,scalarize-masked-mem-intrin)");
}

static void publish(struct jit *jit, struct front *copy)
{
    value_list all = definitions(copy);
    EACH(i, all) {
        LLVMSetLinkage(all.at[i], LLVMExternalLinkage);
        LLVMSetVisibility(all.at[i], LLVMDefaultVisibility);
        if (LLVMIsAFunction(all.at[i]))
            llvm_add_attribute(all.at[i], LLVMAttributeFunctionIndex, "optnone");
        if (namesake(jit->front, all.at[i]))
            map_add(copy->arena, &jit->loaded, namesake(jit->front, all.at[i]));
    }
}

/* The JIT must own the context of what it compiles. */
static bool hand_over(struct jit *jit, LLVMModuleRef module)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMDisposeModule(module);
    LLVMContextRef context = LLVMContextCreate();
    LLVMParseBitcodeInContext2(context, bitcode, &module);
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
    LLVMErrorRef error =
        LLVMOrcLLJITAddLLVMIRModule(jit->engine, LLVMOrcLLJITGetMainJITDylib(jit->engine),
                                    LLVMOrcCreateNewThreadSafeModule(module, owner));
    LLVMOrcDisposeThreadSafeContext(owner);
    return succeeds(jit, error);
}

static procedure *look_up(struct jit *jit, const char *name)
{
    LLVMOrcExecutorAddress address = 0;
    return succeeds(jit, LLVMOrcLLJITLookup(jit->engine, &address, name)) ? (procedure *)address
                                                                          : NULL;
}

procedure *jit_load(struct jit *jit, value_list roots)
{
    value_list all = definitions(jit->front);
    EACH(i, all)
        if (!*llvm_name(all.at[i]))
            LLVMSetValueName2(all.at[i], "adcc.unnamed", strlen("adcc.unnamed"));
    struct front copy = *jit->front;
    copy.module = LLVMCloneModule(copy.module);
    registrations_finish(&copy);
    LLVMStripModuleDebugInfo(copy.module);
    LLVMValueRef construct = begin_procedure(jit, &copy, "construct");
    if (jit->loads)
        LLVMSetModuleInlineAsm2(copy.module, "", 0);
    else
        call_constructors(&copy);
    build_return(&copy, NULL);
    keep_needed(jit, &copy, roots);
    simplify(&copy);

    const char *start =
        arena_printf(copy.arena, "%s", llvm_name(begin_procedure(jit, &copy, "start")));
    instrument_memory(&copy);
    fit_call(&copy, construct, (value_list){0});
    build_return(&copy, NULL);
    jit->edit(jit->context, &copy);
    publish(jit, &copy);
    jit->loads++;
    return hand_over(jit, copy.module) ? look_up(jit, start) : NULL;
}

procedure *jit_address(struct jit *jit, LLVMValueRef root)
{
    return look_up(jit, llvm_name(root));
}
