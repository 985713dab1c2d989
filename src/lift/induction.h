#ifndef ADCC_LIFT_INDUCTION_H
#define ADCC_LIFT_INDUCTION_H

#include "ir/ir.h"

/* Computes each induction variable from its loop's counter, so that the reverse sweep can too, and
 * makes a loop `counted` if it ends when one of them reaches a bound. Needs ir_simplify() after. */
void induction_rewrite(struct program *p, struct function *function);

#endif
