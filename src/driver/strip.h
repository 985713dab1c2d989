/* --derivatives-only: a module that links beside the input's own object file. */
#ifndef ADCC_DRIVER_STRIP_H
#define ADCC_DRIVER_STRIP_H

#include "request/front.h"

/* What the input defines; taken before anything is added. */
struct inventory {
    value_list definitions;
    VEC(const char *) private_state; /* the names of its local variables that can change */
};

struct inventory strip_take_inventory(struct front *front);
/* Turns the input's external definitions into declarations, and drops whatever the added functions
 * do not use. They keep copies of local functions and constants. */
void strip_input(struct front *front, struct inventory inventory);

#endif
