/* OpenMP, as clang and flang lower it for libomp.
 *
 * A parallel region is a call that `forks`. Every thread has a tape and a frame, and in the reverse
 * sweep undoes what it ran: whatever the library told it, such as its chunks, is on its tape. A
 * barrier is its own transpose. Any other synchronisation is a numbered event, and the reverse
 * sweep passes the events in the opposite order.
 *
 * The primal has no races, so between two such points a thread is alone with what it writes. What
 * threads may all read, they all add adjoints to; claims keep those additions apart. */
#ifndef ADCC_PARALLEL_PARALLEL_H
#define ADCC_PARALLEL_PARALLEL_H

#include "analysis/activity.h"

/* If the call starts a parallel region whose body is in sight, makes it a call of that body. */
void parallel_lift_fork(struct program *p, struct op *call);
/* Sets `threaded` on the functions that active regions run. */
void parallel_find_threaded(struct program *p);
/* Why an operation cannot be differentiated, if that is a matter of threads or ranks; else NULL. */
const char *parallel_refusal(struct activities *a, const struct op *op);

/* Before linearize(): locks the atomic accesses, and records barriers and events. */
void parallel_synchronize(struct activities *a);
/* After it: lets one thread at a time use the table of origins. */
void parallel_share_table(struct program *p);
/* After transpose(): keeps threads from adding to one adjoint at once. */
void parallel_claim_adjoints(struct program *p);

#endif
