/* Address spaces carry rules, which bind all that adcc creates. */
#ifndef ADCC_SPACES_SPACES_H
#define ADCC_SPACES_SPACES_H

#include "ir/ir.h"

/* Why the lifted program cannot be differentiated under those rules, or NULL. */
const char *spaces_objection(struct program *p);

#endif
