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

#include "linearize/linearize.h"

/* The operations that linearization made are those from `first_op` on. Sets `interleaved` in the
 * request's parameters. Gives the reason if the program cannot have lanes, else NULL. */
const char *vector_widen(struct activities *a, struct boundary boundary, unsigned first_op);

#endif
