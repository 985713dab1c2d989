/* Makes IR text fit for a diff. LLVM numbers metadata and attribute groups in order of first use,
 * so a change to one function would renumber them in all that follow. */
#ifndef ADCC_DRIVER_RENUMBER_H
#define ADCC_DRIVER_RENUMBER_H

#include "support/arena.h"

/* The same module, from text that LLVM printed, with numbers that depend only on what they name. */
const char *renumber(struct arena *arena, const char *text);

#endif
