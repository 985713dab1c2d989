/* What the transformations of loops share. */
#ifndef ADCC_LOOPS_NEST_H
#define ADCC_LOOPS_NEST_H

#include "loops/loops.h"
#include "loops/polynomial.h"

typedef VEC(struct op *) op_list;

struct span {
    unsigned first, last;
};

struct nest {
    struct activities *a;
    struct program *p;
    const struct settings *settings;
    struct algebra g;
    struct arena arena;
    /* Of the function being transformed, as of the last nest_survey(). */
    struct function *function;
    VEC(struct span) times; /* by id; those that start by `began` are of earlier surveys */
    unsigned began, now;
    struct map accesses;  /* object -> op_list, for the whole program */
    struct map loaded;    /* region -> pointer -> the bytes that the region loads from there */
    unsigned first_count; /* the operations that had been made when the phase began */
    int64_t budget;       /* operations that may still be looked at or added */
};

enum effect {
    EFFECT_READ = 1 << 0,
    EFFECT_WRITE = 1 << 1,
    EFFECT_ADD = 1 << 2,     /* an accumulation, which commutes with others */
    EFFECT_UNKNOWN = 1 << 3, /* on anything at all */
};

struct touch {
    const struct op *op;
    struct access access;
    unsigned effects;
    bool is_source; /* of a copy */
    bool loads_pointer;
};

typedef VEC(struct touch) touch_list;

/* nest.c */
void nest_survey(struct nest *n, struct function *function);
/* All zero for an operation that is newer than the survey. */
struct span nest_span(const struct nest *n, const struct op *op);
/* Adds what the operation, those under it and the functions that they call do to memory. */
void nest_touches(struct nest *n, const struct op *op, touch_list *touches);
bool touches_may_overlap(const struct touch *x, const struct touch *y);
/* The same for a write and a read of the primal's, whose types may tell them apart. */
bool touch_may_clobber(const struct touch *write, const struct touch *read);
/* Remembers what the loops asked about do to memory. */
struct loop_writes {
    struct map by_loop;
};

/* Whether the loop may change what one of the loads reads, or has effects that are not known. */
bool loop_may_clobber(struct nest *n, struct loop_writes *known, const struct op *loop,
                      op_list loads);
/* Whether the loop has a side exit, or calls a function that may. */
bool nest_may_leave(struct nest *n, const struct op *loop);
/* Whether the load and those beside it from the same pointer read most of a step of their loop. */
bool nest_is_unrolled(struct nest *n, const struct op *load, int64_t step);
/* NULL outside loops. */
struct op *nest_loop_around(const struct op *op);
/* Counts the operations in a region against the budget; false once that is spent. */
bool nest_afford(struct nest *n, const struct region *region);
/* Whether the phase has added fewer operations than so many, and a share of what it found. */
bool nest_has_room(const struct nest *n, unsigned operations);
void nest_remark(struct nest *n, struct region *body, const char *text);
/* Whether only the request's own code knows of the object, and its blocks can be made to last. */
bool nest_owns(const struct object *object);
/* Whether a load or a store is volatile or atomic. */
bool nest_is_ordered(const struct op *access);
/* Whether the polynomial can be computed just before the operation. */
bool nest_in_scope(const struct nest *n, const struct poly *x, const struct op *before);
bool has_inner_loop(const struct region *body);
/* The size of the block that an alloca or an allocator makes. */
const struct poly *allocation_bytes(struct nest *n, const struct op *allocation);
struct value *allocation_size(struct builder *b, const struct op *allocation);
/* Whether the carried value is only ever added to or, for an integer, raised to a maximum; if so
 * `sum` has all its intermediate states. */
bool is_sum(struct nest *n, const struct op *loop, unsigned position, struct map *sum);

/* clone.c. A copier maps values and regions to their copies; what it lacks stays as it is. */
struct copier {
    struct program *p;
    struct map copies;
};

struct value *copied(const struct copier *c, struct value *value);
struct op *copy_op(struct copier *c, struct builder *b, const struct op *op);
/* Gives an operation new results, and returns the old ones. */
value_list renew_results(struct program *p, struct op *op);
/* The same, and moves it into an arm. */
value_list move_into(struct program *p, struct op *op, struct region *arm);
/* Makes a value from those two a result of the `if`. */
void merge_as(struct program *p, struct op *branch, struct value *result, struct value *x,
              struct value *y);
/* Brings a value out of the ifs around `from` until it is in scope of `to`; zero if they skip it.
 */
struct value *export_or_zero(struct builder *b, struct value *value, struct region *from,
                             const struct region *to);
/* Skips a loop whose count may have become 0. It had `trips` iterations. */
void guard_loop(struct program *p, struct op *loop, struct value *trips);
/* Makes a loop count from `first` on; `first` must be in scope before it. */
void shift_counter(struct program *p, struct op *loop, struct value *first);

/* privacy.c. Whether no iteration of the loop sees what was in the object before it began, and
 * nothing after the loop sees what the loop left. */
bool is_private(struct nest *n, const struct object *object, const struct op *loop);

/* reread.c. Whether nothing after the loop changes what it reads, its `own` objects aside. */
bool stays_readable(struct nest *n, const struct op *loop, touch_list reads, const struct map *own);
void keep_readable(touch_list reads);

void expand_copies(struct nest *n);
void simplify_carried(struct nest *n);
void sink_tangents(struct nest *n);
void take_seeds_early(struct nest *n);
void sink_last_stores(struct nest *n);
void fuse_loops(struct nest *n);
void tabulate_invariants(struct nest *n);
void offer_ranges(struct nest *n);
void rerun_loops(struct nest *n);
void checkpoint_loops(struct nest *n);
void add_undo_logs(struct nest *n);
void drop_undo_log(struct nest *n, struct object *object);
void cancel_round_trips(struct nest *n, struct region *region);
/* `outer`: before planning, and loops that hold others too. */
void jam_loops(struct nest *n, struct region *region);
void vectorize_loops(struct nest *n, struct region *region, bool outer);

#endif
