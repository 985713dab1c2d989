/* What the files of linearization share. */
#ifndef ADCC_LINEARIZE_LINEARIZER_H
#define ADCC_LINEARIZE_LINEARIZER_H

#include "ir/build.h"
#include "linearize/linearize.h"

struct linearizer {
    struct activities *a;
    struct program *p;
    struct builder b;
    struct map shadows; /* value -> its shadow, in its own form; none for a zero */
    struct map shadow_globals;
    llvm_list globals;
    const char *mpi_abi; /* the function of runtime/ that describes it, once it is known */
    bool forward;        /* the linear operations will run as they are */
    bool uses_table, watches_files;
};

/* forms.c. The shadow in a given form. A tangent that is zero, origins that are all none and a
 * mirror that is the primal are NULL, unless `shadow_or_default` is asked. */
struct value *shadow_as(struct linearizer *l, struct value *value, struct form form);
struct value *shadow_or_default(struct linearizer *l, struct value *value, struct form form);
struct value *mirror_of(struct linearizer *l, struct value *pointer);
struct value *tangent_of(struct linearizer *l, struct value *value);
/* Records a shadow that was built in `form`, which need not be the value's own. */
void shadow_set(struct linearizer *l, struct value *value, struct form form, struct value *shadow);
/* Whether the pointer, which has a mirror, has a shadow on this run. */
struct value *has_shadow(struct linearizer *l, struct value *pointer);
/* Origins that say that the bytes are part of a mirror. */
struct value *box_mirror(struct linearizer *l, struct value *mirror);
/* The origins of a tangent or a mirror. */
struct value *box_shadow(struct linearizer *l, struct value *shadow, struct form form);
/* Whether, on this run, the origins are none or those of one whole scalar in that form. */
struct value *origins_fit(struct linearizer *l, struct value *origins, struct form form);
/* A constant with an origin tag for each of the bytes at an address, from their types. */
struct value *known_tags(struct linearizer *l, struct value *address, uint64_t bytes);
struct value *origins_lane(struct linearizer *l, struct value *origins, unsigned byte);
/* `count` lanes of `element`; one lane is a scalar. */
LLVMTypeRef lanes_of(LLVMTypeRef element, unsigned count);
/* `whole` with `part` in the lanes from `first` on; NULL stands for zeros. */
struct value *insert_lanes(struct linearizer *l, struct value *whole, struct value *part,
                           unsigned first, LLVMTypeRef type);

/* arithmetic.c */
void linearize_computation(struct linearizer *l, struct op *op);
/* The address that lies as far from the shadow of `base` as `address` does from `base`. */
struct value *mirror_by_distance(struct linearizer *l, struct value *address, struct value *base);

/* accesses.c */
void linearize_load(struct linearizer *l, struct op *op);
void linearize_store(struct linearizer *l, struct op *op);
void linearize_atomic(struct linearizer *l, struct op *op);
void linearize_copy(struct linearizer *l, struct op *op);
/* The bytes get values with no derivative. */
void linearize_overwrite(struct linearizer *l, struct value *address, struct value *bytes);
/* The same for one float, at an offset that only the run knows. */
void linearize_overwrite_float(struct linearizer *l, struct value *address, struct value *offset,
                               LLVMTypeRef type);
struct access shadow_access(struct linearizer *l, struct value *address);

/* allocations.c */
void linearize_alloca(struct linearizer *l, struct op *op);
void linearize_modelled(struct linearizer *l, struct op *call);
LLVMValueRef shadow_global(struct linearizer *l, LLVMValueRef global);

/* files.c */
void linearize_file_use(struct linearizer *l, struct op *call);

/* inactive.c */
void linearize_inactive(struct linearizer *l, struct op *call);

/* warps.c: a barrier or a shuffle */
void linearize_warp(struct linearizer *l, struct op *call);

/* collected.c */
void linearize_collected(struct linearizer *l, struct op *call);

#endif
