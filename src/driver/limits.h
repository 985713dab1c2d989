/* Bounds on the input, far above what compilers produce, that keep recursion and the expansion of
 * aggregates finite. The manual states them. */
#ifndef ADCC_DRIVER_LIMITS_H
#define ADCC_DRIVER_LIMITS_H

#include "support/diag.h"

enum {
    LIMIT_FILE_BYTES = 1 << 30,
    LIMIT_NESTING = 1000,        /* of brackets in text, and of types */
    LIMIT_VALUE_BYTES = 1 << 20, /* of one SSA value; memory has no limit */
    LIMIT_PARAMETERS = 10000,
};

bool limits_check_text(struct diag *diag, const char *text);
bool limits_check_module(struct arena *arena, struct diag *diag, LLVMModuleRef module);

#endif
