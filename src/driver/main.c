/* adcc: reads LLVM IR, answers the requests for derivatives in it, and writes it back. */
#include "check/check.h"
#include "composite/composite.h"
#include "driver/advice.h"
#include "driver/crash.h"
#include "driver/header.h"
#include "driver/heap.h"
#include "driver/input.h"
#include "driver/output.h"
#include "driver/strip.h"
#include "request/expand.h"
#include "request/registrations.h"
#include "request/vocabulary.h"

#include <errno.h>
#include <llvm-c/Analysis.h>
#include <pthread.h>
#include <string.h>

/* The compiler recurses on the depth of regions and calls. Untouched pages cost nothing. */
#define STACK_BYTES ((size_t)1 << 30)

struct run {
    struct arena arena;
    struct diag diag;
    struct options options;
};

static export_list choose_exports(struct front *front, const struct options *options)
{
    bool marked = has_marker_calls(front->module);
    if (marked && options->derivatives_only)
        diag_report(front->diag, DIAG_ERROR, NULL,
                    "'--derivatives-only' would leave out the functions that hold marker calls");
    if (options->functions.count || options->markers_only || marked)
        return exports_named(front, options->functions);
    export_list exports = exports_found(front);
    if (!exports.count)
        diag_report(front->diag, DIAG_WARNING, NULL,
                    "nothing to differentiate: no marker call, and no exported function with "
                    "floating-point inputs or outputs");
    return exports;
}

static void verify_output(LLVMModuleRef module)
{
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        crash_internal_error(message);
    LLVMDisposeMessage(message);
}

static void compile(struct front *front, const struct options *options)
{
    registrations_read(front);
    struct inventory inventory = strip_take_inventory(front);
    registrations_apply(front);
    refuse_unsupported(front);
    if (front->diag->errors)
        return;
    export_list exports = choose_exports(front, options);
    if (front->diag->errors)
        return;
    value_list primals = {0};
    EACH(i, exports) {
        exports.at[i].width = options->width;
        PUSH(front->arena, primals, exports.at[i].primal);
    }
    composite_rewrite(front);
    composite_define_exports(front, exports, options->wrappers);
    if (front->diag->errors)
        return;
    expand_marker_calls(front, primals);
    if (front->diag->errors)
        return;
    exports_define(front, exports, options->wrappers);
    if (front->diag->errors)
        return;
    if (!options->check) /* which may have more to differentiate */
        registrations_finish(front);
    verify_output(front->module);
    if (options->check) {
        check_program(front, (struct check_options){options->libraries, options->arguments,
                                                    options->functions.count});
        return;
    }
    advise_on_vectorised_input(front);
    const char *header = options->header ? header_text(front, exports) : NULL;
    if (options->derivatives_only)
        strip_input(front, inventory);
    if (!front->diag->errors)
        output_write(front, options, header);
}

static void *read_and_compile(void *argument)
{
    struct run *run = argument;
    crash_install_handlers();
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = input_read(&run->arena, &run->diag, context, run->options.inputs);
    if (module) {
        struct front front = {
            .arena = &run->arena,
            .diag = &run->diag,
            .settings = &run->options.settings,
            .module = module,
            .context = context,
            .layout = LLVMGetModuleDataLayout(module),
            .builder = LLVMCreateBuilderInContext(context),
        };
        compile(&front, &run->options);
        LLVMDisposeBuilder(front.builder);
    }
    LLVMContextDispose(context);
    crash_release_stack();
    return NULL;
}

static void run_on_large_stack(struct run *run)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(&thread, &attributes, read_and_compile, run);
    pthread_attr_destroy(&attributes);
    if (error)
        diag_report(&run->diag, DIAG_ERROR, NULL, "cannot reserve a stack: %s", strerror(error));
    else
        pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    struct run run = {0};
    heap_prefer_huge_pages();
    if (options_parse(&run.options, &run.arena, &run.diag, argc, argv))
        run_on_large_stack(&run);
    run.diag.input = NULL;
    if (run.diag.errors && run.diag.lacked_source)
        diag_report(&run.diag, DIAG_HELP, NULL, "make the IR with '-g' to see source lines here");
    /* The errno of an earlier failure is long gone, so the stream is made to fail again. */
    errno = EIO;
    if (ferror(stdout))
        putchar('\n');
    if (fflush(stdout) != 0 || ferror(stdout))
        diag_report(&run.diag, DIAG_ERROR, NULL, "cannot write '<stdout>': %s", strerror(errno));
    arena_release(&run.arena);
    return run.diag.errors ? 1 : 0;
}
