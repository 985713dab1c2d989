/* Activity: which bytes carry derivatives, and which pointers need shadows. Facts move along the
 * copies that type analysis found, in their direction, and ignore order and calling context.
 *
 * A cell `carries` a float kind if such a float that depends on an input may be there, and
 * KIND_POINTER if a pointer that has a shadow may be. It is `wanted` as the kinds in which it may
 * reach an output, or be used to address a shadow. It is active in the kinds that it has in both.
 * Here KIND_OPAQUE stands for bytes of the caller's that nothing gives a type. */
#ifndef ADCC_ANALYSIS_ACTIVITY_H
#define ADCC_ANALYSIS_ACTIVITY_H

#include "analysis/types.h"
#include "prepare/prepare.h"

enum { KIND_OPAQUE = KIND_INTEGER, KIND_LINEAR = KIND_REAL | KIND_OPAQUE, KIND_ALL = 0xff };

/* Why a pointer's shadow may turn out to be the pointer itself. */
enum {
    DOUBT_BARE = 1 << 0,   /* it may point to memory that has no shadow */
    DOUBT_UNSURE = 1 << 1, /* likewise, but nothing active should be stored there */
};

/* A call that may use the same file as another, with flags of runtime/files.h; see serialized.c. */
struct file_use {
    struct op *call;
    const struct channel *channel;
    struct object *out, *in; /* stand for what it writes, and for what it reads */
    unsigned descriptor;     /* unless an argument names the file */
    unsigned flags;
};

struct activities {
    struct types *t;
    struct program *p;
    const struct request *request;
    const struct scratch *scratch;
    VEC(struct cell *) work;
    struct cell foreign;  /* stands between all memory that unseen pointers may share */
    struct cell unseen;   /* the state of code that has no body */
    struct cell scaled;   /* takes the addresses that are multiplied, divided or shifted */
    struct map inputs;    /* a call of such code -> the cell that all it reads flows to */
    struct map media;     /* a stream or text -> cells for what was written to it */
    struct map read_back; /* a library call -> the cell for such numbers that it reads again */
    VEC(struct file_use) file_calls;
    struct map file_uses; /* those of them that the run must compare -> their struct file_use */
    struct map distances; /* subtractions that must be within one block; see provenance.h */
    struct map stops;     /* an operation that must not run -> the message to stop with */
    struct map
        exposed; /* mutable globals that get no shadow, since other pointers may reach them */
    bool refused;
};

struct activities *activity_analyze(struct types *t, const struct scratch *scratch);

unsigned cell_active(const struct cell *cell);
/* These join the facts of all the value's bytes. */
unsigned activity_kinds(struct activities *a, struct value *value);
unsigned activity_carried(struct activities *a, struct value *value);
unsigned activity_doubts(struct activities *a, struct value *value);
/* Whether a store through the pointer may go to memory that has no shadow. */
bool activity_is_bare(struct activities *a, struct value *pointer);
/* Whether the integer is made from a float, and is not the other member of a union. */
bool is_float_bits(struct activities *a, struct value *value);
/* The pointer that the operation writes through, if it is a store or a copy; else NULL. */
struct value *written_address(const struct op *op);
/* The operand that has that role of models.h, or NULL. */
struct value *channel_operand(const struct channel *channel, const struct op *call, char role);
/* The kinds that the copy hands on. */
unsigned flow_passes(const struct flow *flow);
/* Whether the caller, or code out of sight, may hold a pointer to it that has no shadow. */
bool activity_is_foreign(const struct activities *a, const struct object *object);

/* Shared by the files that make up the analysis. An edge lets the kinds in `reads` through, as they
 * are or, if there are `writes`, as those. */
void activity_edge(struct activities *a, struct cell *from, struct cell *to, unsigned reads,
                   unsigned writes);
void activity_connect_flows(struct activities *a);
void activity_connect(struct activities *a, struct op *op);
void activity_connect_foreign(struct activities *a);
/* Gives a cell to the caller's bytes that the program leaves alone: they are inputs and outputs. */
void activity_add_untouched(struct activities *a, struct object *object);
void activity_connect_unseen(struct activities *a, struct op *call);
void activity_connect_serialized(struct activities *a, struct op *op);
void activity_find_file_uses(struct activities *a);
void activity_seed(struct activities *a, struct cell *cell, unsigned carries, unsigned doubts);
void activity_seed_value(struct activities *a, struct value *value, unsigned carries,
                         unsigned doubts);
void activity_find_exposed(struct activities *a);
struct cell *value_cell(struct activities *a, struct value *value, unsigned byte);

#endif
