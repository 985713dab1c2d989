/* What the steps of blas/step.h mean to the analyses and to linearization. */
#ifndef ADCC_BLAS_BLAS_H
#define ADCC_BLAS_BLAS_H

#include "linearize/linearizer.h"

bool blas_is_step(const struct op *op);
void blas_constrain(struct types *t, struct op *step);
void blas_connect(struct activities *a, struct op *step);
/* Why the step cannot be differentiated and what would help; NULL if it can. */
const char *blas_refusal(struct activities *a, const struct op *step, const char **help);
/* Puts a call of a kernel in the step's place, if it has anything to do. */
void blas_linearize(struct linearizer *l, struct op *step);

/* Shared by the files of this folder. `view` is STEP_Y, STEP_M or STEP_X. */
int64_t blas_constant(const struct op *step, unsigned operand);
/* The facts of all the cells that the view covers, joined; `wanted` is where they are active. */
struct cell blas_facts(struct activities *a, const struct op *step, unsigned view);
LLVMValueRef blas_kernel(struct linearizer *l, const struct op *step, bool transposed);

#endif
