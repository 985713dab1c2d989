/* --check: runs the program in LLVM's JIT, and holds its derivatives against finite differences.
 *
 * The program runs in a child process, with hooks that follow its blocks of memory (instrument.c,
 * blocks.c). When it calls a derivative, a copy of the process examines that call (examine.c) and
 * the program then goes on undisturbed. The copy runs the primal once to see which numbers it reads
 * and writes (survey.c), makes shadows of its own (mirror.c), and runs the derivative and the
 * perturbed primal, each in a further copy (isolate.c), until differences.c has a verdict. */
#ifndef ADCC_CHECK_CHECK_H
#define ADCC_CHECK_CHECK_H

#include "request/export.h"

struct check_options {
    string_list libraries; /* shared libraries, archives and object files that the program needs */
    string_list arguments; /* of main, or of the named functions */
    bool has_named;        /* --function was given */
};

/* Checks the requests that the front has answered, and reports on each. The module must still
 * have the marks of its registrations. */
void check_program(struct front *front, struct check_options options);

#endif
