/* The primal memory that transposed calls read. */
#ifndef ADCC_REVERSE_SNAPSHOTS_H
#define ADCC_REVERSE_SNAPSHOTS_H

#include "analysis/activity.h"

bool is_snapshot(const struct op *op);
/* Drops the snapshots that are `reloadable`, and keeps alive the objects that must last. Runs
 * between the analysis of overwriting and the plan. */
void snapshots_settle(struct activities *a);

#endif
