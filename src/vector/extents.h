/* The exact range of each array that a loop nest will touch, found before it runs by an inspector:
 * a copy of the nest that computes only addresses (Saltz, Mirchandaney and Crowley, 1991). */
#ifndef ADCC_VECTOR_EXTENTS_H
#define ADCC_VECTOR_EXTENTS_H

#include "loops/nest.h"

enum { MOST_EXTENTS = 8 };

/* Bytes that the inspector takes an operation to touch. */
struct probe {
    struct value *address;
    unsigned bytes, extent;
    bool counts; /* towards what is `touched` */
};

struct inspector {
    struct nest *n;
    struct op *loop;
    struct map unknown; /* values of the nest that cannot be had before it */
    struct map probes;  /* operation -> its probe */
    unsigned extent_count;
};

/* Addresses as integers. An extent that nothing touches ends before it starts. */
struct extents {
    struct value *start[MOST_EXTENTS], *end[MOST_EXTENTS];
    struct value *touched; /* bytes, counted as often as they are touched */
};

/* `touches` are those of the loop, which must have no unknown effect and no check that leaves it.
 */
struct inspector inspector_start(struct nest *n, struct op *loop, touch_list touches);
/* Whether the address, and how often the operation runs, can be had before the nest. */
bool inspector_foresees(const struct inspector *in, const struct op *op,
                        const struct value *address);
struct extents inspector_build(struct inspector *in, struct builder *b);

#endif
