/* The tape and the table of a derivative that is differentiated in turn. */
#ifndef ADCC_REVERSE_OUTLINE_H
#define ADCC_REVERSE_OUTLINE_H

#include "analysis/activity.h"

/* Makes the marking and releasing of the tape calls that are never inlined, so that the outer
 * request knows them by their models and never sees inside the tape. Announces the shadows that the
 * table is given; see analysis/nesting.h. */
void tape_outline(struct activities *a);

#endif
