/* Diagnostics, written to standard error as clang and rustc write theirs. */
#ifndef ADCC_SUPPORT_DIAG_H
#define ADCC_SUPPORT_DIAG_H

#include "support/arena.h"

#include <llvm-c/Core.h>

struct diag {
    const char *input; /* stands for the place where there is no debug information */
    unsigned errors;
    bool colour;
    bool lacked_source; /* a message showed IR for want of debug information */
    bool quiet;         /* -w */
    bool hiding;        /* the notes and help of a message that was not shown */
};

/* Advice is a note that stands alone. */
enum severity { DIAG_ERROR, DIAG_WARNING, DIAG_ADVICE, DIAG_NOTE, DIAG_HELP };

/* Prints `file:line:col: error: text` and the source line. `where` is an instruction, a function,
 * a global or NULL, and may belong to any module. Notes and help follow the error they explain.
 * An instruction that was inlined is followed by the calls that led to it. */
void diag_report(struct diag *diag, enum severity severity, LLVMValueRef where, const char *format,
                 ...) __attribute__((format(printf, 4, 5)));

/* Adds an indented line of text from the input to the last message. */
void diag_quote(const char *line);

/* In a forwarder's name, this comes before the position and name of each function built into it. */
#define DIAG_FORWARDER_MARK ".with."

/* Which argument, from 1, the programmer takes a parameter of the IR for. */
unsigned diag_argument(LLVMValueRef function, unsigned index);
/* The name of a function or global as its programmer wrote it. */
const char *diag_name(struct arena *arena, LLVMValueRef global);
/* The function whose source holds the instruction, which inlining may have moved. */
const char *diag_source_function(struct arena *arena, LLVMValueRef instruction);
/* Names what the instruction calls, if anything, and its place. */
const char *diag_operation(struct arena *arena, LLVMValueRef instruction);
/* `file:line:col` with no folder, else `in function`, for messages that the output carries. */
const char *diag_place(struct arena *arena, LLVMValueRef instruction);

#endif
