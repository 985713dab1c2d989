/* What the steps of blas/step.h mean to the analyses and to linearization. */
#ifndef ADCC_BLAS_BLAS_H
#define ADCC_BLAS_BLAS_H

#include "linearize/opaque.h"

bool blas_is_step(const struct op *op);
void blas_constrain(struct types *t, struct op *step);
void blas_connect(struct activities *a, struct op *step);
/* Connects what steps write where there may be no shadow, and gives its kinds. */
unsigned blas_connect_foreign(struct activities *a);
/* The object that must be dynamic because the operation is such a step, or NULL. */
struct object *blas_needs_table(struct activities *a, const struct op *op);
/* Puts a call of a kernel in the step's place, if it has anything to do. */
void blas_linearize(struct linearizer *l, struct op *step);

/* Shared by the files of this folder. `view` is STEP_Y, STEP_M or STEP_X. */
int64_t blas_constant(const struct op *step, unsigned operand);
/* The facts of all the cells that the view covers, joined; `wanted` is where they are active. */
struct cell blas_facts(struct activities *a, const struct op *step, unsigned view);
LLVMValueRef blas_kernel(struct linearizer *l, const struct op *step, bool transposed);

/* staging.c */
struct staged {
    struct value *pointer, *block;
    struct extent extent;
    LLVMTypeRef real;
};

/* What a view covers. Its strides become those of a dense copy that keeps the elements' order. */
struct extent blas_make_dense(struct builder *b, struct value **view, unsigned width, bool packed);
/* Makes the view among the kernel's operands `in` a block that holds its derivatives. */
struct staged blas_gather(struct linearizer *l, const struct op *step, unsigned view,
                          struct value **in);
void blas_scatter(struct linearizer *l, const struct staged *staged);

#endif
