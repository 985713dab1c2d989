/* How each value and each byte of memory keeps its derivative.
 *
 * Most memory has a shadow with the same layout. An object is `dynamic` where that cannot work: its
 * bytes change type and are copied about unseen, or it has no shadow. Then a table records at run
 * time, for each byte, the origin: the address of the byte of derivative that belongs to it. */
#ifndef ADCC_ANALYSIS_SHADOWS_H
#define ADCC_ANALYSIS_SHADOWS_H

#include "analysis/activity.h"

enum form_sort {
    FORM_NONE,
    FORM_TANGENT, /* linear: lanes of `element` that cover the value */
    FORM_MIRROR,  /* the same value with shadow pointers in it */
    FORM_ORIGINS, /* an i64 for each byte */
};

struct form {
    enum form_sort sort;
    unsigned kind; /* of the lanes of a tangent */
    LLVMTypeRef element, type;
};

/* Neighbouring bytes of memory that are treated alike. */
struct run {
    uint64_t offset, length;
    unsigned kinds; /* the active ones */
    bool mirrored;  /* pointers, or integers that the caller's shadow repeats */
};

typedef VEC(struct run) run_list;
typedef VEC(struct segment) segment_list;

/* Decides which objects are dynamic and which functions are active. */
void shadows_decide(struct activities *a);
struct form shadows_form(struct activities *a, struct value *value);
/* The form that the value would have if it were active in just these kinds. */
struct form shadows_form_for(struct activities *a, LLVMTypeRef type, unsigned kinds);
/* The runs in a range, with offsets from its start. Bytes that need nothing are left out. */
run_list shadows_runs(struct activities *a, struct place place, uint64_t bytes);
/* Where the active floats are, from the place to the end of its block. */
segment_list shadows_floats(struct activities *a, struct place place);
/* The runs that a copy writes. Their kinds are only those that its source supplies, if `supplied`.
 */
run_list shadows_copy_runs(struct activities *a, const struct flow *flow, bool supplied);
/* The element of a tangent in one of these kinds. */
LLVMTypeRef shadows_element(struct activities *a, unsigned kinds);
/* Whether a ROLE_MOVE keeps each active lane of a tangent in one piece. */
bool shadows_moves_lanes(struct activities *a, const struct op *op, struct form form);
/* Whether and, or, xor, add or sub is differentiated as a change to whole floats. */
bool shadows_is_bit_trick(struct activities *a, const struct op *op);

/* Reports what cannot be differentiated, or arranges to stop where it may never run. */
void refusals_check(struct activities *a);

#endif
