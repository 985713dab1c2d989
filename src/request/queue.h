/* A loop that does nothing but call a short gradient, once for each sample, waits on each call's
 * chain of operations. Such calls are queued instead, and a queue is run as one gradient, that of
 * the sum of its calls, whose loop is vectorised. If a shadow of one call overlaps what another
 * reads, the calls are made one by one. */
#ifndef ADCC_REQUEST_QUEUE_H
#define ADCC_REQUEST_QUEUE_H

#include "request/site.h"

typedef VEC(struct site) site_list;

/* Replaces each site, with a place in a queue if it can and that is faster. They need answers to
 * their requests. */
void queue_or_replace(struct front *front, site_list sites);
/* Whether that is worth trying. */
bool queue_suits(const struct front *front, const struct site *site);

#endif
