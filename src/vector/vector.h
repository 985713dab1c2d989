/* Vector mode: gives the tangent program as many lanes as the request has, and leaves one primal.
 *
 * A value of n elements that differs between lanes becomes a vector of n * width, with the lanes of
 * each element side by side. Shadows have one of two layouts:
 *
 *   interleaved  One block, `width` times as large, in the same order. Its mirror stays one
 *                pointer, offsets from it are multiplied by the width, and accesses are plain.
 *   apart        A block for each lane, as the caller's are. Its mirror is a vector of pointers,
 *                and a load, store or accumulation through that gathers or scatters.
 *
 * Whatever has no vector form is repeated in a loop over the lanes. */
#ifndef ADCC_VECTOR_VECTOR_H
#define ADCC_VECTOR_VECTOR_H

#include "differentiate.h"
#include "linearize/linearize.h"

/* Before anything copies them: the operations that linearization made, those from `first_op` on. */
void vector_mark_added(struct program *p, unsigned first_op);
/* On one lane: lets loop nests read interleaved copies of the caller's shadows. */
void vector_pack(struct activities *a, const struct settings *settings);
/* Sets `interleaved` in the request's parameters. Gives the reason if the program cannot have
 * lanes, else NULL. */
const char *vector_widen(struct activities *a, struct boundary boundary);

#endif
