/* The derivatives of float operations, as formulas. Both modes come from them. */
#ifndef ADCC_LINEARIZE_RULES_H
#define ADCC_LINEARIZE_RULES_H

#include "ir/build.h"

enum { RULE_OPERANDS = 3, RULE_NAME_BYTES = 32 };

/* A formula is a C expression in the operands x, y and z and the result r, without spaces; a
 * function in it goes by its name in libm. One that is a comparison means 1 or 0. There is none
 * for an operand on which the result depends by steps or not at all. */
struct rule {
    const char *names;
    const char *partials[RULE_OPERANDS];
};

/* For a declaration of libm or an intrinsic; NULL if there is none. */
const struct rule *rule_for_function(LLVMValueRef function);
const struct rule *rule_for(const struct op *op);
/* Whether the operation takes off again a constant so large that adding it has rounded. */
bool rule_rounds(const struct op *op);

/* A formula's value for an operation, in the type of its result or as a condition. */
struct value *rule_evaluate(struct builder *b, const char *formula, const struct op *op);

#endif
