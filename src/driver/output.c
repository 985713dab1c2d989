#include "driver/output.h"

#include "driver/crash.h"
#include "driver/downgrade.h"
#include "driver/files.h"
#include "driver/renumber.h"
#include "driver/target.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

static bool ends_with(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcmp(dot, ending);
}

static LLVMMemoryBufferRef print_text(struct front *front, const struct options *options)
{
    if (options->llvm_version)
        downgrade_module(front, options->llvm_version);
    char *printed = LLVMPrintModuleToString(front->module);
    /* With the input's definitions in it, the output keeps the numbers that they came with. */
    const char *text = options->derivatives_only ? renumber(front->arena, printed) : printed;
    if (options->llvm_version)
        text = downgrade_text(front->arena, text, options->llvm_version);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
    LLVMDisposeMessage(printed);
    return buffer;
}

static LLVMMemoryBufferRef compile(struct front *front, LLVMCodeGenFileType kind)
{
    bool optimize = front->settings->optimize;
    LLVMTargetMachineRef machine = target_machine(front->diag, front->module, optimize);
    if (!machine)
        return NULL;
    LLVMMemoryBufferRef buffer = NULL;
    char *message = NULL;
    crash_blame("adcc: error: LLVM cannot generate code for this module");
    target_optimize(machine, front->module, optimize);
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, front->module, kind, &message, &buffer))
        diag_report(front->diag, DIAG_ERROR, NULL, "cannot generate code: %s", message);
    crash_blame(NULL);
    LLVMDisposeMessage(message);
    LLVMDisposeTargetMachine(machine);
    return buffer;
}

static LLVMMemoryBufferRef render(struct front *front, const struct options *options,
                                  const char *path)
{
    if (ends_with(path, ".bc") && options->llvm_version)
        diag_report(front->diag, DIAG_ERROR, NULL,
                    "'--llvm-version' writes text, not bitcode; name a .ll file or add '-S'");
    if (ends_with(path, ".bc"))
        return LLVMWriteBitcodeToMemoryBuffer(front->module);
    if (ends_with(path, ".o") || ends_with(path, ".s"))
        return compile(front, ends_with(path, ".o") ? LLVMObjectFile : LLVMAssemblyFile);
    return print_text(front, options);
}

static void add_text(struct arena *arena, file_list *files, const char *path, const char *text)
{
    PUSH(arena, *files, {path, text, strlen(text)});
}

void output_write(struct front *front, const struct options *options, const char *header)
{
    struct arena *arena = front->arena;
    file_list files = {0};
    if (options->header)
        add_text(arena, &files, options->header, header);
    front->diag->input = NULL;
    if (options->dependencies)
        add_text(arena, &files, options->dependencies,
                 files_make_rule(arena, front->diag, options->output, options->inputs.at,
                                 options->inputs.count, options->phony_inputs));

    const char *path = options->output;
    if (!path && !options->expected && !options->settings.dumps && !options->settings.explain)
        path = "-";
    const char *kind = path ? path : options->expected;
    LLVMMemoryBufferRef buffer = kind ? render(front, options, options->text ? "" : kind) : NULL;
    if (buffer && !front->diag->errors) {
        const char *bytes = LLVMGetBufferStart(buffer);
        size_t size = LLVMGetBufferSize(buffer);
        if (options->expected)
            files_compare(front->diag, (struct file){options->expected, bytes, size});
        if (path)
            PUSH(arena, files, {path, bytes, size});
    }
    files_write(arena, front->diag, files);
    if (buffer)
        LLVMDisposeMemoryBuffer(buffer);
}
