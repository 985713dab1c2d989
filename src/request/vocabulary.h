/* The names that make up the marker interface. */
#ifndef ADCC_REQUEST_VOCABULARY_H
#define ADCC_REQUEST_VOCABULARY_H

#include "request/front.h"

#define ENTRY_PREFIX "__enzyme_"
#define MARKER_PREFIX "enzyme_"

enum entry {
    ENTRY_NONE,
    ENTRY_AUTODIFF,
    ENTRY_FWDDIFF,
    ENTRY_AUGMENTFWD,
    ENTRY_REVERSE,
    ENTRY_AUGMENTSIZE,
    ENTRY_FWDSPLIT,
    /* See composite/composite.h: */
    ENTRY_BATCH,
    ENTRY_VIRTUALREVERSE,
    ENTRY_JACOBIAN,
    ENTRY_HESSIAN,
    ENTRY_HVP,
};

enum marker {
    MARKER_NONE, /* an ordinary value */
    /* Before one argument: */
    MARKER_CONST,
    MARKER_OUT,
    MARKER_DUP,
    MARKER_DUPV,
    MARKER_NOT_OVERWRITTEN,
    MARKER_BYREF,
    MARKER_ARRAY,
    MARKER_ADD_INTO,
    /* For the whole call: */
    MARKER_WIDTH,
    MARKER_PRIMAL_RETURN,
    MARKER_NORET,
    MARKER_CONST_RETURN,
    MARKER_ACTIVE_RETURN,
    MARKER_DUP_RETURN,
    MARKER_ALLOCATED,
    MARKER_TAPE,
    MARKER_NOFREE,
    MARKER_RUNTIME_ACTIVITY,
    MARKER_STRONG_ZERO,
    MARKER_INTERLEAVE,
    MARKER_TYPED,
    /* Errors: */
    MARKER_UNSUPPORTED,
    MARKER_COMPOSITE, /* only a composite entry point takes it */
    MARKER_UNKNOWN,
};

/* The entry point whose name the function's symbol contains. */
enum entry entry_of(LLVMValueRef function);
const char *entry_name(enum entry entry);
bool entry_is_composite(enum entry entry);

/* The name, with its prefix, of the marker that an operand spells; NULL for an ordinary value. */
const char *marker_spelled(struct front *front, LLVMValueRef operand);
enum marker marker_named(const char *name);
void marker_suggest(struct diag *diag, const char *mistyped);
/* Deletes the entry points and markers that the module only declares, and the loads of markers. */
void markers_erase(struct front *front);

/* Refuses by name each entry point, registration, annotation, attribute and piece of metadata of
 * the interface that adcc does not implement: ignoring one could change a derivative. */
void refuse_unsupported(struct front *front);

#endif
