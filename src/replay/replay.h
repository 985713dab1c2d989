/* Split forward mode: the linear part of the tangent program, run later and in the same order.
 *
 * Each active function writes what its linear part needs to a stream on the tape, which is its new
 * last parameter. Its replay takes the linear parameters and the stream, and yields the linear
 * results. The entry's replay takes all the shadows, and yields all that the entry does. The
 * functions keep their linear parts, so that the same tape can be reversed instead. */
#ifndef ADCC_REPLAY_REPLAY_H
#define ADCC_REPLAY_REPLAY_H

#include "linearize/linearize.h"

/* They are no part of the program until replays_join(), so that no other stage sees them. */
struct replays {
    struct function **of; /* by the id of an active function */
    unsigned count;
};

/* Why the tangent program cannot be replayed, or NULL. */
const char *replays_obstacle(struct program *p);
struct replays replays_build(struct program *p, struct boundary boundary, unsigned primal_params);
/* Gives the entry's replay. */
struct function *replays_join(struct program *p, struct replays replays);

#endif
