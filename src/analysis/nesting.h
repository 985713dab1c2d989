/* An inner derivative's table of origins, as the outer request sees it.
 *
 * The table is a library, and what origins lead to is that library's memory, which the outer
 * request's own table follows by address. Origins may also lead into the shadows that the inner
 * request was given. It announces those bytes by calling adcc_table_share(), and from then on they
 * are the library's memory too. */
#ifndef ADCC_ANALYSIS_NESTING_H
#define ADCC_ANALYSIS_NESTING_H

#include "analysis/activity.h"

enum { SHARE_SHADOW, SHARE_BYTES, SHARE_TAGS, SHARE_PERIOD, SHARE_KINDS };

/* The object that the operation announces, or NULL. */
struct object *nesting_shared(struct activities *a, const struct op *op);
void nesting_connect(struct activities *a, struct op *op);
/* For an inner request: the kinds that its table finds in the caller's shadows; 0 if it never
 * looks there. A pointer counts only where no float may be. */
unsigned nesting_kinds(const struct activities *a);

#endif
