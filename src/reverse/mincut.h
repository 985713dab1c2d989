/* Minimum cuts by Dinic's maximum flow. */
#ifndef ADCC_REVERSE_MINCUT_H
#define ADCC_REVERSE_MINCUT_H

#include "support/arena.h"

enum { MINCUT_SOURCE, MINCUT_SINK, MINCUT_FIRST_NODE };
#define MINCUT_INFINITE (INT64_MAX / 4)

struct arc {
    unsigned from, to;
    int64_t capacity;
};

typedef VEC(struct arc) arc_list;

/* For each node, whether it is on the source's side. NULL if that would take more than time
 * linear in the arcs. Some cut must be finite. */
const bool *mincut(struct arena *arena, unsigned nodes, arc_list arcs);

#endif
