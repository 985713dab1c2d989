/* Addresses that may lead to a block which the analyses do not see them lead to. */
#ifndef ADCC_ANALYSIS_PROVENANCE_H
#define ADCC_ANALYSIS_PROVENANCE_H

#include "analysis/activity.h"

#define ACROSS_BLOCKS "active data is addressed by its distance from another block"

/* Whether the operation keeps the distance between two blocks that are known to differ. */
bool provenance_links_blocks(struct activities *a, const struct op *op);
/* Fills `distances` with the other differences of addresses that become offsets, and wants the
 * mirrors of their operands: within one block those are as far apart as the addresses. */
void provenance_find_distances(struct activities *a,
                               void (*want)(struct activities *, struct value *, unsigned));
/* Adds to `stops` the accesses of floats in memory that no allocation, variable or caller gives. */
void provenance_stop_at_strays(struct activities *a);

#endif
