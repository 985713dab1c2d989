/* What the files of vector mode share. */
#ifndef ADCC_VECTOR_WIDENER_H
#define ADCC_VECTOR_WIDENER_H

#include "ir/build.h"
#include "vector/vector.h"

/* What is known of a value that existed before widening. */
struct lane_facts {
    LLVMTypeRef type; /* of one lane */
    bool varies;      /* it may differ between lanes */
    value_list users; /* those that vary if it does */

    /* Mirrors that may point into the same block form a class, which has one layout. */
    struct lane_facts *parent;
    bool apart;
    bool repeats; /* one of its blocks may be allocated again and again */
};

struct widener {
    struct activities *a;
    struct program *p;
    struct builder b;
    unsigned width, value_count;
    struct lane_facts *facts; /* by id */
    struct map targets;       /* an object -> the class of the mirrors that memory holds of it */
    struct map globals;       /* a global's shadow -> the mirror that stands for it */
};

/* layouts.c */
void vector_find_layouts(struct widener *w, struct boundary boundary);
bool vector_varies(const struct widener *w, const struct value *value);
bool vector_is_interleaved(const struct widener *w, const struct value *value);
/* Whether an interleaved block can wait for the tape to be closed, in place of being freed. */
bool vector_can_last(const struct widener *w, const struct value *mirror);
/* Whether the operation has work to do in each lane. */
bool vector_has_lanes(const struct widener *w, const struct op *op);
/* Whether it allocates a shadow. */
bool vector_allocates(const struct op *op);
bool vector_frees(const struct op *op);
/* Whether the segment is one run of floats, which can be copied between the layouts. */
bool vector_is_float_run(struct segment segment);

/* lanes.c */
LLVMTypeRef vector_type(const struct widener *w, LLVMTypeRef lane);
/* What stands for the value now. */
struct value *vector_current(struct widener *w, struct value *value);
/* The value in all lanes, be it the same in each or not. */
struct value *vector_spread(struct widener *w, struct value *value);
/* Moves the operation into a loop over the lanes, and gives its copy there. */
struct op *vector_repeat(struct widener *w, struct op *op);
/* The same with a copy for each lane, for a call that takes or gives tangents. */
void vector_unroll(struct widener *w, struct op *call);
/* An operation that computes a value and touches no memory. */
void vector_widen_computation(struct widener *w, struct op *op);

/* storage.c */
void vector_widen_global(struct widener *w, LLVMValueRef shadow);
void vector_widen_block(struct widener *w, struct op *op);
void vector_widen_free(struct widener *w, struct op *call);
/* What a GEP adds to its base. */
struct value *vector_byte_offset(struct builder *b, const struct op *gep);
void vector_widen_offset(struct widener *w, struct op *op);
void vector_widen_access(struct widener *w, struct op *op);
void vector_widen_segment(struct widener *w, struct op *op);

#endif
