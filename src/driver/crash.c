#include "driver/crash.h"

#include "support/arena.h"

#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { HANDLER_STACK_BYTES = 1 << 16 };

/* A signal handler takes no context. */
static const char *volatile blame;

static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        return; /* there is nowhere else to say it */
}

void crash_internal_error(const char *cause)
{
    say("adcc: internal error: ");
    say(cause);
    say("\nadcc: note: this is a bug in adcc " ADCC_VERSION "; please report it on the project's "
        "issue tracker, with the command line and the input files\n");
    _exit(EXIT_INTERNAL_ERROR);
}

static void stop(const char *cause)
{
    if (!blame)
        crash_internal_error(cause);
    say(blame);
    say(" (");
    say(cause);
    say(")\n");
    _exit(1);
}

static void on_signal(int number)
{
    stop(sigdescr_np(number));
}

void crash_install_handlers(void)
{
    static const int fatal[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    static char stack[HANDLER_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < COUNT(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK},
                  NULL);
    /* These two then come back as errors of the write that caused them. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    LLVMInstallFatalErrorHandler(stop);
}

void crash_release_stack(void)
{
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

void crash_blame(const char *message)
{
    blame = message;
}
