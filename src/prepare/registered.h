/* Makes the marks of request/marks.h take effect in the scratch module. */
#ifndef ADCC_PREPARE_REGISTERED_H
#define ADCC_PREPARE_REGISTERED_H

#include "prepare/prepare.h"

/* Takes the bodies of functions with the `rule` mark and of inactive ones that write nothing, so
 * that their calls stay calls, and gives the others what they are to be differentiated as. */
void prepare_registered(struct scratch *scratch, const char *rule);
/* Keeps LLVM from inlining the steps of fixed points and inactive functions, or drawing on what
 * they do. */
void prepare_pin(struct scratch *scratch);
/* Once the derivatives are emitted: sends the calls of stand-ins to what they stand for. */
void prepare_resolve_stand_ins(struct scratch *scratch);
/* Whether the declaration is one of libm's, with a rule. */
bool prepare_has_derivative(LLVMValueRef function);

#endif
