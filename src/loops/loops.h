/* Transformations of loops. Each declines whatever it cannot prove or test at run time, and leaves
 * a remark on the loop for --explain. */
#ifndef ADCC_LOOPS_LOOPS_H
#define ADCC_LOOPS_LOOPS_H

#include "analysis/activity.h"
#include "differentiate.h"

/* On the tangent program. */
void loops_after_linearizing(struct activities *a);
/* On both sweeps while the reverse one still borrows values, or on the tangent program alone. */
void loops_before_planning(struct activities *a, const struct settings *settings);
/* Once it is known which loads cannot be repeated. */
void loops_offer_ranges(struct activities *a);
/* On the finished functions. */
void loops_after_planning(struct activities *a, const struct settings *settings);
/* Whether a loop of the entry has been vectorised. */
bool loops_are_in_lanes(const struct program *p);

#endif
