/* Running several iterations of a loop at once, each in a lane of its own. choose.c decides, and
 * widen.c or jam.c builds. Every lane does its own iteration's operations in their order. */
#ifndef ADCC_LOOPS_LANES_H
#define ADCC_LOOPS_LANES_H

#include "loops/nest.h"

/* In iterations, and in bytes of one iteration's vector in vector mode. */
enum { WIDEST_BLOCK = 64, WIDEST_TANGENT = 128 };

/* The operations that may have been added for jamming, a second tier and any tier to go on. They
 * bound the time that LLVM then takes. */
enum { ROOM_TO_JAM = 2400, ROOM_FOR_TIERS = 4500, ROOM_FOR_LANES = 8000 };

/* What becomes of a value that the loop carries. */
enum carriage {
    CARRY_LAST,    /* no iteration reads it */
    CARRY_SUM,     /* each lane has a partial sum */
    CARRY_ORDERED, /* a sum of the primal's: the lanes' terms are added one by one */
};

/* Accesses with one slope, whose addresses differ by constants. */
struct cluster {
    struct touch touch; /* the effects are those of all its members */
    const struct poly *address, *slope;
    int64_t low, high;         /* the bytes that one iteration touches, from `address` */
    const struct poly *length; /* in place of `high`, for a copy or a clearing */
    bool flat;                 /* its address moves with this loop alone */
    op_list members;
};

/* Blocks of `width` iterations, used if at least `entry` are left. The last block may have as few
 * as `least`, with its other lanes masked. */
struct tier {
    unsigned width, least, entry;
};

/* The iterations that a tier gets. `count` is NULL if they fill its blocks. */
struct stretch {
    struct value *first, *blocks, *count;
};

struct lanes {
    struct nest *n;
    struct op *loop;
    struct region *body;
    struct value *index;
    unsigned width, register_lanes; /* the first is that of the tier at hand */
    struct tier tiers[2];
    unsigned tier_count;
    enum carriage *carriages;
    struct map varying;  /* values that differ between lanes */
    struct map privates; /* objects of which each lane gets its own */
    struct map cluster_of;
    struct map gaps;     /* a member -> its distance from its cluster's address */
    struct map partners; /* between scattered accesses to neighbouring elements */
    VEC(struct cluster *) clusters;
    VEC(struct cluster *) tests;     /* pairs that must be found apart at run time */
    VEC(const struct poly *) narrow; /* and what must be found to fit in 31 bits */
    bool jams;                       /* the lanes are copies of the body, not parts of vectors */
    bool skims;                      /* every lane starts from the same state */
    bool any_order;                  /* the iterations are independent, with no test */
    double gain;
    struct op *blocked; /* the new loop */
};

struct lanes lanes_of_loop(struct nest *n, struct op *loop);
/* Whether copying the body several times adds little to the program. */
bool lanes_is_short(const struct region *body);
void lanes_find_privates(struct lanes *l);
/* Whether the operation allocates or frees. */
bool manages_block(const struct op *op);
/* NULL if what the loop carries leaves its iterations independent; else why not. */
const char *lanes_classify_carried(struct lanes *l);
void lanes_find_varying(struct lanes *l);
bool lanes_any_varies(const struct lanes *l, const value_list *values);
bool lanes_vary(const struct lanes *l, const struct value *value);
/* Whether all lanes take the same arm of an `if`, or go round a loop equally often. */
bool lanes_agree(const struct lanes *l, const struct op *construct);
/* Whether some lanes may skip the region while others run it. */
bool lanes_diverge(const struct lanes *l, const struct region *region);
bool lanes_private(const struct lanes *l, const struct op *op);
/* Whether all lanes make the access, each to the element after that of the lane before. */
bool lanes_are_adjacent(const struct lanes *l, const struct op *op);
/* Whether it is to a place on the tape that each iteration has, whether it uses it or not. */
bool lanes_have_slots(const struct lanes *l, const struct op *op);
/* The bytes from the lowest member of the access's cluster to the access. */
int64_t lanes_gap(const struct lanes *l, const struct op *op);
void lanes_find_partners(struct lanes *l);
bool lanes_is_record(const struct lanes *l, const struct op *op);
/* How many floats the elements have, if the loop walks an array of them and names each; else 0. */
unsigned lanes_record_size(const struct lanes *l, const struct cluster *cluster);
LLVMTypeRef accessed_type(const struct op *op);
/* In vector mode: a tangent, an adjoint or a factor of one. */
bool is_wide_tangent(const struct lanes *l, const struct op *op, LLVMTypeRef type);
/* Whether accesses can leave lanes out at little cost. */
bool lanes_have_masks(const struct lanes *l);
/* Whether it is a call that is made only for the lanes that run, one after another. */
bool lanes_call_in_turn(const struct lanes *l, const struct op *op);
double lanes_estimate_gain(const struct lanes *l);
bool has_vector_math(const struct lanes *l, const struct op *call);

/* NULL if the iterations may run in any order, given the `tests`; else why not. */
const char *lanes_find_dependences(struct lanes *l);
/* Whether the tests hold. */
struct value *lanes_test(struct lanes *l, struct builder *b);
/* False if the loop is known to be too short for it. */
bool lanes_add_tier(struct lanes *l, struct tier tier);
/* Builds a loop over the blocks and has the original start from its results. */
typedef struct op *lanes_builder(struct lanes *l, struct builder *b, struct stretch stretch);
/* Puts such a loop for each tier before the loop, which is left with the remaining iterations. */
void lanes_split(struct lanes *l, lanes_builder *build);
/* NULL if the loop can and should be widened, which it is then ready for; else why not. */
const char *lanes_assess(struct lanes *l, bool with_privates);
void lanes_widen(struct lanes *l);
bool lanes_can_widen(const struct lanes *l, const struct op *op);
/* False, and nothing is done, unless the loop searches for an extreme. */
bool lanes_skim(struct lanes *l);
/* Does nothing unless it can be done and would pay. */
void lanes_jam(struct lanes *l);

#endif
