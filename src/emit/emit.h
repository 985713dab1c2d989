/* From the structured IR back to LLVM's, and from the scratch module into the host. */
#ifndef ADCC_EMIT_EMIT_H
#define ADCC_EMIT_EMIT_H

#include "linearize/linearize.h"

/* Sets the request's `forward` and `reverse` to new functions of the scratch module. */
void emit_request(struct program *p, struct request *request, struct boundary boundary);

/* Tidies those functions and moves them, with all the new code that they use, into the host. */
void emit_adopt(struct scratch *scratch, struct request *const *requests, unsigned count);

#endif
