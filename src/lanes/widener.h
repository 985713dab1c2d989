/* What the files that build a vector loop share. */
#ifndef ADCC_LOOPS_WIDENER_H
#define ADCC_LOOPS_WIDENER_H

#include "lanes/lanes.h"

struct widener {
    struct lanes *l;
    struct builder b;
    struct op *loop;     /* the vector loop */
    struct copier first; /* values that are the same in all lanes, and first lanes of others */
    struct map wide;
    struct value *left;  /* the iterations from this block on; NULL if every block is full */
    struct value *bound; /* the lanes that have one of them */
    struct value *mask;  /* those of them that take the branches around; NULL outside branches */
    struct map buffers;  /* a private object and a plane -> its lanes' copies */
    struct map records;  /* by cluster */
    struct map singles[WIDEST_BLOCK]; /* integers and addresses in one lane */
    struct map halves;   /* the second access of a pair -> what the first has left for it */
    struct value *spare; /* memory for the lanes that are masked off */
};

LLVMTypeRef wide_type(const struct widener *w, LLVMTypeRef type);
struct value *wide(struct widener *w, struct value *value);
struct value *lane_of(struct widener *w, struct value *vector, unsigned lane);
struct value *join_lanes(struct widener *w, struct value **parts, unsigned count);
struct value *sum_of_lanes(struct widener *w, struct value *vector);
/* A mask of the first `count` of so many lanes. The count has a sign, and may exceed them. */
struct value *first_lanes(struct widener *w, struct value *count, unsigned lanes);
struct value *any_lane(struct widener *w, struct value *mask);
/* Fills the vector loop with the lanes' copy of the body, once its parameters have their copies. */
void widen_body(struct widener *w, struct stretch stretch);
/* The lanes that run; NULL for all. */
struct value *live_lanes(const struct widener *w);
/* The bytes that a GEP adds, in each lane or in the first. */
struct value *gep_distance(struct widener *w, const struct op *gep, bool as_wide);

void widen_in_turn(struct widener *w, const struct op *op);
struct value *widen_call(struct widener *w, const struct op *op);
struct value *widen_vector_math(struct widener *w, const struct op *call);
void widen_access(struct widener *w, const struct op *op);
/* Ends a region with the stores and accumulations that widen_access() has put off. */
void widen_deferred(struct widener *w, const struct region *region);
/* An access like `op` on other operands; `value` is NULL for a load, and `mask` may be. */
struct value *widened_access(struct widener *w, const struct op *op, unsigned code,
                             struct value *value, struct value *address, LLVMTypeRef type,
                             struct value *mask);
/* What is stored or added; lanes that are masked off add nothing. NULL for a load. */
struct value *stored_value(struct widener *w, const struct op *op);
struct value *lane_address(struct widener *w, const struct op *op, unsigned lane);
/* Between a vector of records, one for each lane, and a vector for each of their members. */
struct value *member_of_all(struct widener *w, struct value *all, unsigned member);
struct value *all_of_members(struct widener *w, struct value *const *members, unsigned count);
void widen_block(struct widener *w, const struct op *op);
/* These three give what a load finds. */
struct value *widen_private(struct widener *w, const struct op *op);
struct value *widen_scattered(struct widener *w, const struct op *op);
struct value *widen_member(struct widener *w, const struct cluster *cluster, const struct op *op);
void widen_record_end(struct widener *w, const struct cluster *cluster);

#endif
