#include "check/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Not 0, which the program's own code may pass to exit. */
enum { EXIT_FINISHED = 113 };

struct errand {
    void (*task)(void *);
    void *context;
    unsigned seconds;
};

int isolate_program(int (*task)(void *), void *context)
{
    pid_t child = fork();
    if (child < 0)
        return -1;
    if (!child) {
        for (int number = 1; number < SIGRTMIN; number++)
            signal(number, SIG_DFL);
        _exit(task(context));
    }
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static int run_errand(void *context)
{
    const struct errand *errand = context;
    close_range(0, ~0U, 0);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        open("/dev/null", O_RDWR);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    alarm(errand->seconds);
    errand->task(errand->context);
    return EXIT_FINISHED;
}

bool isolate(void (*task)(void *), void *context, unsigned seconds)
{
    int status = isolate_program(run_errand, &(struct errand){task, context, seconds});
    return WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FINISHED;
}

void isolate_finish(void)
{
    _exit(EXIT_FINISHED);
}

void *isolate_share(size_t bytes)
{
    void *memory = mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        fputs("adcc: error: out of memory\n", stderr);
        _exit(1);
    }
    return memory;
}
