/* Linear operations that are calls. Such a call is `linear` and `opaque`. Its last
 * `linear_inputs` operands and all its results are linear; it may also read and write the shadows
 * that its other operands point to. `target` is the linear map itself, and is NULL if only its
 * transpose is known. `transposed`, if there is one, takes the other operands and then the adjoints
 * of the results, and gives the adjoints of the linear inputs.
 *
 * In forward mode a custom rule does the primal's work and the tangent's in one call, to the
 * adapter that request/marks.h describes. That call has no `transposed`. */
#ifndef ADCC_LINEARIZE_OPAQUE_H
#define ADCC_LINEARIZE_OPAQUE_H

#include "linearize/linearizer.h"

/* For the calls of analysis/opaque.h; the builder stands before the call. False for any other. */
bool linearize_opaque(struct linearizer *l, struct op *call);

/* Memory that a transposed call reads: `lines` of `length` elements, with strides in elements. */
struct extent {
    struct value *lines, *length, *line_stride, *stride;
    unsigned width;
};

/* Where the reverse sweep finds that memory as it is now: in a dense copy, or at `address` itself
 * if it turns out not to be overwritten. */
struct value *linearize_snapshot(struct linearizer *l, struct value *address, struct extent extent);

#endif
