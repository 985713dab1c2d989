/* Fixed points z = f(z, x), differentiated at their solution (Christianson, "Reverse accumulation
 * and attractive fixed points", 1994).
 *
 * The forward sweep gives each step the tape of the one before, so only the last is kept. The
 * reverse sweep undoes that one again and again, until the adjoint of the state stops changing.
 * Forward mode likewise repeats the last step, from the same state, until the tangent does. */
#ifndef ADCC_FIXED_FIXED_H
#define ADCC_FIXED_FIXED_H

#include "linearize/linearizer.h"

bool fixed_points_exist(const struct program *p);
/* Before linearization: why they cannot be differentiated, or NULL. */
const char *fixed_points_obstacle(struct activities *a);
/* False if the call is not one of FIXED_WATCH. */
bool fixed_linearize_watch(struct linearizer *l, struct op *call);
/* Puts the steps in their loops: after transposition, or in forward mode after linearization. */
void fixed_points_iterate(struct activities *a);

/* Shared by the files of this folder. */
bool fixed_is_step(const struct op *op);
typedef VEC(struct function *) function_list;
/* The step and all that it calls. */
function_list fixed_functions(struct program *p, struct function *step);
/* Stops the program where a step would change a pointer that the next one finds. */
void fixed_guard_pointers(struct activities *a, const struct op *step);

#endif
