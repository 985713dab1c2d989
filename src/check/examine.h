/* What happens when the running program calls a derivative. */
#ifndef ADCC_CHECK_EXAMINE_H
#define ADCC_CHECK_EXAMINE_H

#include "check/compare.h"
#include "check/jit.h"

/* What became of one request. It lives in memory that all the processes share. */
struct tally {
    struct examiner *examiner;
    struct probe *probe;
    unsigned long calls, agreed;
    struct finding worst;
    unsigned long worst_call;
    LLVMValueRef culprit; /* the innermost callee whose own derivative is wrong, or NULL */
    struct finding culprit_finding;
};

struct examiner;

/* Loads the tallies' probes and `main`, which may be NULL, with hooks that examine the calls of
 * their derivatives. NULL after an error. */
struct examiner *examiner_create(struct front *front, string_list libraries, struct tally *tallies,
                                 unsigned count, LLVMValueRef main);
void examiner_dispose(struct examiner *examiner);
/* Runs the program's constructors. */
void examiner_start(struct examiner *examiner);
/* Runs them, then main. */
int examiner_run_main(struct examiner *examiner, int argc, char **argv);
/* The hook: its context is a tally. Counts a call with these arguments, and may examine it. */
void examine_call(void *context, char *frame);
/* The custom rule that gives the function its derivative in that mode, or NULL. */
LLVMValueRef examine_rule_of(LLVMValueRef function, enum mode mode);

#endif
