/* Abstract memory, kept by unification (Steensgaard, 1996) with offsets and strides (Lattner,
 * Lenharth and Adve, 2007).
 *
 * An object stands for all the blocks that one pointer may point into, and has a cell for each byte
 * that the program touches. Indexing by a variable folds it, so that bytes a whole period apart
 * share a cell; a header that lies before all such indexing keeps its own cells. Cells whose bytes
 * are copied to each other form a class, which records what they are used as and what they point
 * to. An SSA value is an object too, with a cell for each byte. */
#ifndef ADCC_ANALYSIS_OBJECTS_H
#define ADCC_ANALYSIS_OBJECTS_H

#include "ir/ir.h"

/* What bytes are used as. No bit means that nothing tells. */
enum {
    KIND_INTEGER = 1 << 0,
    KIND_POINTER = 1 << 1,
    KIND_HALF = 1 << 2,
    KIND_BFLOAT = 1 << 3,
    KIND_FLOAT = 1 << 4,
    KIND_DOUBLE = 1 << 5,
    KIND_X87 = 1 << 6,
    KIND_QUAD = 1 << 7,
    KIND_REAL = 0xfc,
};

/* Who besides the request's own code can reach an object. */
enum {
    REACH_SEEDED = 1 << 0,  /* the caller, who holds its shadow too */
    REACH_OUTSIDE = 1 << 1, /* the caller or unseen code, with no shadow */
    REACH_LIBRARY = 1 << 2, /* a library function whose effects are known */
};

struct place {
    struct object *object;
    int64_t offset;
};

struct cell {
    int64_t offset;
    struct cell *parent; /* towards the cell that speaks for the class */
    struct place target; /* of the class */
    unsigned char kinds; /* of the class */

    /* Of this cell alone; see activity.h. */
    unsigned char carries, wanted, doubts;
    unsigned cause; /* 1 + the position of an entry parameter that it depends on */
    struct object *owner;
    struct edge *successors, *predecessors;
};

#define FOLD_ALL INT64_MIN

typedef VEC(LLVMValueRef) llvm_list;

struct object {
    struct place merged; /* where its start went, if it was unified into another */
    uint64_t period;
    int64_t fold_start; /* the offset from which it repeats, or FOLD_ALL */
    VEC(struct cell *) cells;
    struct map by_offset;
    llvm_list globals; /* the variables and functions that it stands for */
    unsigned reach;
    unsigned id;
    struct object *prefix; /* the word before each of its blocks, if kept apart; see prefixes.c */

    struct cell *bytes; /* of a value, in place of `cells` */
    unsigned size;
    LLVMTypeRef type;
    bool typed; /* a value that is all of one kind, with one cell and a class of its own */

    /* Decided by later analyses. */
    value_list addresses;         /* the pointers through which it is accessed */
    VEC(struct object *) infects; /* those that are dynamic if it is */
    bool needs_shadow, dynamic;
    unsigned group;        /* objects of different groups never overlap; see memory.h */
    struct op *allocation; /* if each access is visibly to the block that this has just made */
    bool transient;        /* it may be gone when the reverse sweep runs, whatever is done */
    bool logged;           /* the reverse sweep undoes its stores */
    bool kept;             /* its blocks are not freed until the tape is closed */
    bool lasts;            /* a reverse rule may read it, so even its stack slots are kept */
};

struct objects {
    struct arena *arena;
    VEC(struct object *) memory;
    VEC(struct place) pending; /* pairs that are still to be unified */
    unsigned changes;
};

struct place objects_new(struct objects *all);
/* `kind` is 0 for a value whose bytes may be anything. */
struct place objects_new_value(struct objects *all, unsigned size, unsigned kind);
void objects_unify(struct objects *all, struct place x, struct place y);
/* Folds the whole object, or if `upwards` only what lies from the place on. */
void objects_fold(struct objects *all, struct place place, uint64_t stride, bool upwards);
/* Where a pointer to the place points once it has been moved by a constant. */
struct place objects_step(struct objects *all, struct place place, int64_t bytes);
/* Records that the byte at one place is copied to the other. */
void objects_link(struct objects *all, struct place from, struct place to, bool starts_pointer);
void objects_mark(struct objects *all, struct place place, uint64_t bytes, unsigned kinds);
/* What the pointer whose first byte is at the place points to. */
struct place objects_target(struct objects *all, struct place place);
/* Makes the cell if need be. */
struct cell *objects_cell(struct objects *all, struct place place);

struct place place_resolve(struct place place);
struct place place_plus(struct place place, int64_t bytes);
/* How far after a resolved place the cell first comes; negative if it does not. */
int64_t place_distance(struct place place, const struct cell *cell);
/* NULL for a byte that nothing touches. */
struct cell *place_cell(struct place place);
struct cell *cell_class(struct cell *cell);
unsigned cell_kinds(struct cell *cell);
/* The object that the cell's class points to, or NULL. */
struct object *cell_target(struct cell *cell);

unsigned kind_of_type(LLVMTypeRef type);
/* The float type if the kinds name exactly one, else NULL. */
LLVMTypeRef kind_real_type(const struct program *p, unsigned kinds);
/* The size of such a float; 1 for any other kind. */
unsigned kind_width(unsigned kind);
/* The number of a bit in the middle of its mantissa. */
unsigned kind_middle_bit(unsigned kind);
uint64_t gcd(uint64_t x, uint64_t y);

#endif
