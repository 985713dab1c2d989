/* MPI. Each call that may move floats becomes a call of runtime/mpi*.c that also has the shadows of
 * its buffers. Other ranks may run other code, so the analyses assume that whatever is received may
 * be active, and that whatever is sent is wanted. */
#ifndef ADCC_PARALLEL_MPI_H
#define ADCC_PARALLEL_MPI_H

#include "analysis/activity.h"
#include "analysis/models.h"

struct linearizer;

/* NULL unless the function is MPI's and supported, or is the runtime's version of one. */
const struct model *mpi_model(LLVMValueRef function);
/* Whether the operation is a call that the runtime must make. */
bool mpi_communicates(const struct op *op);

/* Its part in each stage. Those that take an operation ignore any other. */
void mpi_constrain(struct types *t, const struct op *call);
void mpi_connect(struct activities *a, struct op *op);
/* Calls `want` on what the buffers carry. */
void mpi_want(struct activities *a, void (*want)(struct activities *, struct cell *, unsigned));
const char *mpi_refusal(struct activities *a, const struct op *op);
void mpi_linearize(struct linearizer *l, struct op *call);

#endif
