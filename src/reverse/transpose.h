/* The reverse sweep: the linear operations of the tangent program, transposed and backwards
 * (Radul, Paszke, Frostig, Johnson and Maclaurin, "You Only Linearize Once", 2023).
 *
 * Each active function loses its linear part and gains a last parameter, its frame on the tape. Its
 * `reverse` takes the frame and the adjoints of what were its linear results, and yields those of
 * what were its linear parameters. With `joined`, the entry instead holds its own reverse sweep: it
 * takes and yields those adjoints last, and has no frame. */
#ifndef ADCC_REVERSE_TRANSPOSE_H
#define ADCC_REVERSE_TRANSPOSE_H

#include "ir/ir.h"

void transpose(struct program *p, bool joined, bool uses_table);

/* Clears `guarded` where a partial can be infinite or NaN only if the entry's result is too. */
void drop_needless_guards(struct program *p);

#endif
