/* The sorts of call that the analyses and linearization tell apart. */
#ifndef ADCC_ANALYSIS_CALLS_H
#define ADCC_ANALYSIS_CALLS_H

#include "analysis/models.h"
#include "analysis/types.h"
#include "ir/build.h"

enum call_sort {
    CALL_LIFTED,   /* its body is part of the program */
    CALL_PURE,     /* a function of its arguments alone */
    CALL_COPY,     /* memcpy or memmove */
    CALL_SET,      /* memset */
    CALL_MODELLED, /* see models.h */
    CALL_INDIRECT, /* what is left of an indirect call when each known target has been tested for */
    CALL_UNKNOWN,
};

enum call_sort call_sort(const struct op *call);
const struct model *call_model(const struct op *call);
bool call_is(const struct op *op, enum model_kind kind);
/* The bytes that a modelled call allocates or writes; NULL if its model names no size. */
struct value *call_size(struct builder *b, const struct op *call);
/* Whether it is an inner derivative's call that frees its third operand when its tape is closed. */
bool call_frees_later(const struct op *op);
/* Whether its attributes let the call write memory, or read any but that of its arguments. */
bool call_may_write(const struct op *call);
bool call_may_write_through(const struct op *call, unsigned operand);
bool call_may_read_globals(const struct op *call);
/* Whether the pointer of a CALL_INDIRECT may come from code that is out of sight. */
bool call_is_open(const struct types *t, const struct op *call);

#endif
