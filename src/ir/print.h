/* The structured IR as stable text, for --dump. */
#ifndef ADCC_IR_PRINT_H
#define ADCC_IR_PRINT_H

#include "ir/ir.h"

#include <stdio.h>

/* What a stage has to say of a value, or NULL; it is printed as a comment on the definition. */
typedef const char *ir_remark(const void *context, const struct value *value);

const char *ir_mnemonic(const struct op *op);
void ir_print(FILE *out, struct program *p, const struct function *function, ir_remark *remark,
              const void *context);

#endif
