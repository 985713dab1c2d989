/* Copies of the process, for running the program's code without consequences. */
#ifndef ADCC_CHECK_ISOLATE_H
#define ADCC_CHECK_ISOLATE_H

#include <stdbool.h>
#include <stddef.h>

/* Runs the task in a child that has the default signal actions, and gives its wait status; -1 if
 * there can be no child. The task's result is the child's exit code. */
int isolate_program(int (*task)(void *), void *context);
/* The same, with no open files and at most this many seconds (0 for any). True if the task
 * returned, or called isolate_finish. */
bool isolate(void (*task)(void *), void *context, unsigned seconds);
_Noreturn void isolate_finish(void);

/* Zeroed memory in which a child's writes reach its parent. Untouched pages cost nothing. */
void *isolate_share(size_t bytes);

#endif
