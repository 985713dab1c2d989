/* A step of a routine's rule, as a call of a function that does nothing to the primal. LLVM's
 * passes fold its operands; the analyses and linearization then give it its meaning. */
#ifndef ADCC_BLAS_STEP_H
#define ADCC_BLAS_STEP_H

#include "kernels/actions.h"

#include <llvm-c/Core.h>

/* On that function: the precision, the enum abi as a digit, and the suffix of the routines' names.
 */
#define MARK_STEP "adcc-blas-step"

/* An address, and integers of 64 bits. Strides count elements. */
enum { VIEW_AT, VIEW_ROWS, VIEW_COLUMNS, VIEW_DOWN, VIEW_RIGHT, VIEW_SHAPE, VIEW_OPERANDS };

/* A kernel takes the operands before STEP_ACTION. The rest are constants. */
enum {
    STEP_SCALE,
    STEP_Y,
    STEP_M = STEP_Y + VIEW_OPERANDS,
    STEP_X = STEP_M + VIEW_OPERANDS,
    STEP_ACTION = STEP_X + VIEW_OPERANDS,
    STEP_ON_VALUES, /* Y and X are the primal's, and not shadows */
    STEP_M_SHAPE,   /* SHAPE_PACKED and SHAPE_WIDE */
    STEP_X_SHAPE,
    STEP_OPERANDS,
};

struct arena;

/* Sends each direct call of a routine with no body to a function that makes the call and its steps.
 * Runs before inlining. */
void blas_expand(struct arena *arena, LLVMModuleRef module);
/* Erases the steps that were emitted as they stood, on paths that have no derivative. */
void blas_erase_steps(LLVMModuleRef module);

#endif
