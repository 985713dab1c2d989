#include "check/check.h"

#include "check/isolate.h"
#include "check/report.h"
#include "check/values.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

struct run {
    struct examiner *examiner;
    struct tally *tallies;
    unsigned count;
    char **frames;         /* for each tally; NULL if main is to run */
    string_list arguments; /* main's, with a null at the end */
};

static int run_program(void *context)
{
    const struct run *run = context;
    int status = 0;
    if (run->frames) {
        examiner_start(run->examiner);
        for (unsigned i = 0; i < run->count; i++)
            examine_call(&run->tallies[i], run->frames[i]);
    } else {
        status = examiner_run_main(run->examiner, (int)run->arguments.count - 1,
                                   (char **)run->arguments.at);
    }
    fflush(NULL);
    return status;
}

/* Without main, only the named functions run. */
static bool plan_run(struct front *front, struct run *run, string_list words, bool has_main)
{
    run->tallies = isolate_share(front->answered.count * sizeof *run->tallies);
    run->frames = has_main ? NULL : NEW_ARRAY(front->arena, char *, front->answered.count);
    EACH(i, front->answered) {
        const struct request *request = front->answered.at[i];
        if (!has_main && request->site)
            continue;
        if (!has_main && !(run->frames[run->count] = values_frame(front, request->primal, words)))
            return false;
        run->tallies[run->count++].probe = probe_build(front, request);
    }
    PUSH(front->arena, run->arguments, "program");
    EACH(i, words)
        PUSH(front->arena, run->arguments, words.at[i]);
    PUSH(front->arena, run->arguments, NULL);
    return true;
}

static void report_run(struct front *front, const struct run *run, int status)
{
    bool compared = false;
    for (unsigned i = 0; i < run->count; i++) {
        report_tally(front, &run->tallies[i]);
        compared |= run->tallies[i].worst.verdict >= VERDICT_AGREES;
    }
    if (WIFSIGNALED(status))
        diag_report(front->diag, DIAG_ERROR, NULL, "the program was stopped by a signal: %s",
                    strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        diag_report(front->diag, DIAG_WARNING, NULL, "the program exited with status %d",
                    WEXITSTATUS(status));
    if (!compared)
        diag_report(front->diag, DIAG_ERROR, NULL, "no derivative was checked");
}

void check_program(struct front *front, struct check_options options)
{
    LLVMValueRef main = LLVMGetNamedFunction(front->module, "main");
    if (!main || LLVMIsDeclaration(main) || (options.has_named && options.arguments.count))
        main = NULL;
    if (!main && !options.has_named) {
        diag_report(front->diag, DIAG_ERROR, NULL, "the input has no 'main' for '--check' to run");
        diag_report(front->diag, DIAG_HELP, NULL,
                    "name a function and its arguments, as in '-f NAME -- 0.5 double:100 100'");
        return;
    }
    struct run run = {0};
    if (front->settings->vector_math)
        PUSH(front->arena, options.libraries, "libmvec.so.1");
    if (plan_run(front, &run, options.arguments, main))
        run.examiner = examiner_create(front, options.libraries, run.tallies, run.count, main);
    if (!run.examiner)
        return;
    fflush(NULL);
    int status = isolate_program(run_program, &run);
    if (status == -1)
        diag_report(front->diag, DIAG_ERROR, NULL, "cannot run the program: %s", strerror(errno));
    else
        report_run(front, &run, status);
    examiner_dispose(run.examiner);
}
