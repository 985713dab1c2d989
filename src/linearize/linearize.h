/* Turns each active function, in place, into its tangent program: the primal, the non-linear work
 * on shadow pointers and origins, and the linear operations. That is forward mode; the reverse
 * sweep is the transpose of the linear part.
 *
 * A function takes the shadows of its parameters after them, and yields those of its results after
 * them; in both lists the linear ones come last. The entry has a shadow, in the primal's own type
 * if it is a mirror, for each leaf that the request makes active. */
#ifndef ADCC_LINEARIZE_LINEARIZE_H
#define ADCC_LINEARIZE_LINEARIZE_H

#include "analysis/shadows.h"

/* How a leaf of the request's parameters or result is passed. */
struct port {
    enum form_sort sort;
    unsigned position; /* of its shadow, among the entry's parameters or yields */
};

struct boundary {
    const struct port *parameters, *results;
    bool uses_table;
    struct function *replay; /* of the entry; see replay/replay.h */
    llvm_list globals;       /* the shadows that were made for globals */
};

struct boundary linearize(struct activities *a);

#endif
