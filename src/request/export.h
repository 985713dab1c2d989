/* Derivatives with external names and C signatures, for callers that use no markers. */
#ifndef ADCC_REQUEST_EXPORT_H
#define ADCC_REQUEST_EXPORT_H

#include "request/front.h"

enum wrapper {
    WRAPPER_GRADIENT,
    WRAPPER_AUGMENTED,
    WRAPPER_REVERSE,
    WRAPPER_TANGENT,
    /* See composite/composite.h: */
    WRAPPER_JACOBIAN,
    WRAPPER_HESSIAN,
    WRAPPER_HVP,
    WRAPPER_COUNT
};
extern const char *const wrapper_names[WRAPPER_COUNT];

struct export
{
    LLVMValueRef primal;
    const char *stem; /* a C identifier; the wrappers' names start with it */
    bool *active;     /* for each IR parameter */
    bool optional;    /* skipped with a warning if it cannot be differentiated */
    unsigned width;   /* above 1, each derivative is passed as an array of that many */
    unsigned defined; /* bit 1 << wrapper */
};

typedef VEC(struct export) export_list;
typedef VEC(const char *) string_list;

/* With every parameter active that can be. */
struct export export_default(struct front *front, LLVMValueRef primal, const char *name);
/* Adds the request behind the export's wrappers of one mode to the batch. */
struct request *export_ask(struct front *front, const struct export *export, enum mode mode);

/* Each specification is NAME[:ACTIVITY,...]. */
export_list exports_named(struct front *front, string_list specifications);
/* Every exported function with floating-point inputs or outputs. */
export_list exports_found(struct front *front);
/* Differentiates each and defines its wrappers, which are bits 1 << wrapper. */
void exports_define(struct front *front, export_list exports, unsigned wrappers);

enum role {
    ROLE_PRIMAL,      /* parameter `index` as the primal has it */
    ROLE_SHADOW,      /* its shadow or tangent, of the same type */
    ROLE_ADJOINT,     /* a pointer to where its adjoint is added */
    ROLE_RESULT,      /* a pointer to the result's seed or tangent */
    ROLE_SEED,        /* the seed of a scalar result */
    ROLE_TAPE,        /* the tape */
    ROLE_TAPE_RESULT, /* a pointer to where the tape goes */
    ROLE_LENGTH,      /* the number of elements in parameter `index` */
    ROLE_DIRECTION,   /* what a Hessian is multiplied by, typed like parameter `index` */
    ROLE_MATRIX,      /* where a Jacobian, Hessian or product goes, likewise */
};

struct wrapper_parameter {
    enum role role;
    unsigned index;
};

typedef VEC(struct wrapper_parameter) wrapper_parameters;

/* The parameters as C sees them, without the hidden pointer to the result. */
wrapper_parameters wrapper_signature(struct arena *arena, const struct export *export,
                                     enum wrapper wrapper);
const char *wrapper_symbol(struct arena *arena, const struct export *export, enum wrapper wrapper);
/* The wrapper with no body yet; NULL after reporting that its name is taken. */
LLVMValueRef wrapper_declare(struct front *front, const struct export *export,
                             enum wrapper wrapper);

#endif
