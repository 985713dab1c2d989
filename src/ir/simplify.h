/* Clean-up of the structured IR. Both passes take time linear in the function. */
#ifndef ADCC_IR_SIMPLIFY_H
#define ADCC_IR_SIMPLIFY_H

#include "ir/ir.h"

/* Applies ir_replace(), merges equal pure operations, hoists invariant ones out of loops, and stops
 * carrying values that never change. Then removes dead code. */
void ir_simplify(struct program *p, struct function *function);

/* Removes what no effect and no result of the function depends on. */
void ir_remove_dead(struct program *p, struct function *function);

/* Drops the results of an OP_IF or OP_LOOP that `keep` rejects, with what feeds them. */
void ir_filter_results(struct op *op, bool (*keep)(const struct value *, void *), void *context);
void ir_filter_values(value_list *list, const value_list *judged, unsigned from,
                      bool (*keep)(const struct value *, void *), void *context);

#endif
