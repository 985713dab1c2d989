/* Fixed points z = f(z, x), differentiated at their solution (Christianson, "Reverse accumulation
 * and attractive fixed points", 1994).
 *
 * The forward sweep gives each step the tape of the one before, so only the last is kept. The
 * reverse sweep undoes that one again and again, until the adjoint of the state stops changing.
 * Forward mode likewise repeats the last step, from the same state, until the tangent does. Where
 * the steps differ, the whole iteration takes the place of the last. */
#ifndef ADCC_FIXED_FIXED_H
#define ADCC_FIXED_FIXED_H

#include "linearize/linearizer.h"

bool fixed_points_exist(const struct program *p);
/* Before linearization: why they cannot be differentiated, or NULL. It settles FIXED_WHOLE. */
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
/* The objects that outlive a step. */
struct map fixed_lasting_objects(struct activities *a, const struct op *step);
/* Whether the steps are all one map. One that accumulates adds to memory outside the state. */
enum fixed_variation { FIXED_STEADY, FIXED_VARIES, FIXED_ACCUMULATES };
enum fixed_variation fixed_variation(struct activities *a, const struct op *step);
/* Stops the program where a step would change a pointer that the next one finds. */
void fixed_guard_pointers(struct activities *a, const struct op *step);

#endif
