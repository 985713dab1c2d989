/* What may overlap, and which loads would read something else in the reverse sweep.
 *
 * All the memory that the caller or unseen code can reach is one group, except what only a
 * `restrict` parameter points to. Every other object is a group of its own. */
#ifndef ADCC_ANALYSIS_MEMORY_H
#define ADCC_ANALYSIS_MEMORY_H

#include "analysis/activity.h"

enum { GROUP_EXTERNAL = 1 };

/* Gives objects their groups, and the primal's operations their `access`. */
void memory_classify(struct activities *a);
/* Sets `reloadable` and `after_free`. Both sweeps must be in their final order. */
void memory_find_reloadable(struct activities *a);
/* Postpones each free of an object that is `kept`. */
void memory_defer_frees(struct activities *a);

#endif
