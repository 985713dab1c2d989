/* The tape of a derivative that is differentiated in turn. */
#ifndef ADCC_REVERSE_OUTLINE_H
#define ADCC_REVERSE_OUTLINE_H

#include "ir/ir.h"

/* Makes the marking and releasing of the tape calls that are never inlined, so that the outer
 * request knows them by their models and never sees inside the tape. */
void tape_outline(struct program *p);

#endif
