/* The structured IR. A function is a tree of regions; a region is a list of operations in SSA form.
 *
 * A value is visible from its definition to the end of its region, and leaves only by being
 * yielded. No value is an aggregate: structs and arrays are lists of their leaves. An operation is
 * either one of LLVM's, under LLVM's opcode, or one of those below. */
#ifndef ADCC_IR_IR_H
#define ADCC_IR_IR_H

#include "support/diag.h"
#include "support/llvm.h"
#include "support/map.h"

enum {
    /* Runs arm[0] if in[0], else arm[1]; out is what that arm yields. */
    OP_IF = 100,
    /* Runs arm[0] once or more. From position 1 on, in, params, yields and out are the first,
     * current, next and last state of the carried values. At position 0 they are the trip count if
     * the loop is `counted`, the counter from 0, whether to go on if it is not, and the trips. */
    OP_LOOP,
    /* If in[0], leaves for the LLVM block `exit`, from which no path returns. */
    OP_ABANDON,
    /* Hands in[0] to those blocks, which know it as `source`. */
    OP_KEEP,
    /* Lanes of in[0], then of in[1], picked by `mask`; -1 gives zero. A scalar is one lane. */
    OP_SHUFFLE,
    /* in[0] * in[1]; if `guarded`, zero wherever in[0] is, even if in[1] is infinite or NaN. */
    OP_SCALE,
    /* Clears `segment` of the in[1] bytes at in[0]. */
    OP_ZERO,
    /* Copies `segment` of the in[2] bytes at in[1] to in[0]; the two may overlap. */
    OP_COPY,
    /* Adds in[0] to what is at in[1]. */
    OP_ACCUMULATE,
    /* The transpose of OP_COPY: adds `segment` of in[0] to that of in[1], and clears it. */
    OP_DRAIN,
    /* Takes in[0] bytes from the tape, aligned to `align`. They last until the tape is released. */
    OP_RESERVE,
    /* Nothing, but its transpose calls `target` with the tape, if it takes one, and `in`. */
    OP_UNDO,
};

/* The operand of a call that `forks` that is, if it is an i32, whether to use several threads. */
enum { FORK_CONDITION = 1 };

/* The bytes [offset, offset + length) of a range and, unless `period` is 0, their repeats. */
struct segment {
    uint64_t offset, length, period;
    LLVMTypeRef element; /* if linear: a float type, or i8 for bytes that nothing gives a type */
};

/* PLANE_EITHER is for a shadow that may be its primal. */
enum plane { PLANE_UNKNOWN, PLANE_PRIMAL, PLANE_SHADOW, PLANE_EITHER, PLANE_TAPE };

/* Where an address points, in terms of analysis/objects.h. Different planes never overlap. */
struct access {
    enum plane plane;
    struct object *object;
    int64_t offset;
};

struct value {
    LLVMTypeRef type;
    struct region *region; /* NULL for a constant */
    struct op *def;        /* NULL for a constant or a parameter */
    LLVMValueRef constant;
    LLVMValueRef source;       /* what it was lifted from, if anything */
    struct value *replacement; /* see ir_replace() */
    unsigned id;
    unsigned position; /* in def->out or region->params */
    unsigned mark;     /* of dead.c */
    bool linear;       /* a tangent or an adjoint */
};

typedef VEC(struct value *) value_list;

/* A copy on the tape that loads may be repeated from, if the plan finds that cheapest. An element's
 * place in it is `origin` plus the element's own address. */
struct range_copy {
    struct op *copy;
    struct value *origin;
    uint64_t bytes; /* an estimate */
    bool used;
};

struct op {
    unsigned code;
    value_list in, out;
    struct region *arm[2];
    struct region *region;
    struct op *previous, *next;
    unsigned id, mark;

    LLVMValueRef source; /* the instruction that it is, or is derived from */
    bool verbatim;       /* it is `source` with other operands, flags and metadata included */
    bool linear;         /* linear in its linear operands and in the adjoints that it touches */
    bool pure;           /* a call that depends on its operands alone and has no effect */
    bool counted;
    bool guarded;    /* an OP_SCALE that needs its guard; a linear load whose transpose must not
                        write where it adds zero, and that transpose */
    bool added;      /* in vector mode, it is for shadows alone; see vector/vector.h */
    bool reloadable; /* a load that the reverse sweep may repeat */
    bool from_copy;  /* a load from a range_copy or a table, which were filled before its loop */
    bool after_free; /* but only if its block is kept from being freed */
    bool exact;  /* a division with no remainder, or narrow integer arithmetic whose result, if not
                    its parts, never wraps */
    bool masked; /* an access to the lanes that one more, last, operand picks; others load 0 */
    bool atomic; /* an OP_ACCUMULATE that other threads may make at the same time */
    bool forks;  /* a call that each thread of a new team makes; see parallel/parallel.h */
    bool logs, undoes; /* the load and the store of an undo log */
    bool pinned;       /* a load that is not to be removed yet, though it may be dead */
    bool unlogged;     /* a store that comes too early to need one */
    bool sunk;         /* a store of the primal's that follows the reverse sweep */
    enum { NO_REMAINDER, REMAINDER, REMAINDER_SHORT } remainder; /* of a vector loop */
    bool apart; /* the two ranges of an OP_COPY or OP_DRAIN never overlap */
    bool
        catches; /* a call with three more results: whether it threw, the exception, its selector */

    unsigned predicate;          /* of a comparison */
    unsigned align;              /* of a memory access */
    struct access access;        /* what it reads or writes; for a copy, what it writes */
    struct access source_access; /* what a copy reads */
    struct range_copy *range;    /* of a load */
    const int *mask;             /* of OP_SHUFFLE */
    struct segment segment;      /* of OP_ZERO and OP_COPY */

    VEC(struct object *) arguments; /* what a call with no body is given pointers to */

    /* A call goes to the derivative `callee`, else to `target`, else to its last operand. */
    struct function *callee;
    LLVMValueRef target;
    bool opaque; /* a linear call with no callee; see linearize/opaque.h for it and the next two */
    LLVMValueRef transposed;
    unsigned linear_inputs;
    LLVMBasicBlockRef exit; /* of OP_ABANDON, or the landing pad of a call */
    const char *message;    /* of an OP_ABANDON with no exit, which ends the program */
};

struct region {
    struct op *owner; /* NULL for the body of a function */
    struct function *function;
    struct op *first, *last;
    value_list params, yields;
    unsigned depth, loop_depth;
    unsigned id;

    /* A region of the reverse sweep undoes its `twin`. Until the tape is laid out it uses the
     * twin's values, and those of the regions around the twin, as if they were in scope. */
    struct region *twin, *undone_by;
    struct value *twin_counter; /* of a loop, once the tape is laid out: the iteration undone */
    bool fused;                 /* a loop's body that ends in its own reverse */
    bool jammed;   /* one that does the work of several iterations of a loop around it */
    bool releases; /* it gives back at its end what it takes from the tape */
};

struct function {
    const char *name;
    LLVMValueRef source;
    struct region *body;
    /* The first `primal_yields` yields end in the three results of a call that `catches`, and the
     * function throws once it has finished its tape. */
    bool unwinds;
    unsigned primal_yields, linear_yields; /* how many come first, and how many last */
    bool active;   /* it needs a derivative; calls of any other go to the original */
    bool constant; /* it runs in an inactive function, so the floats that it writes are constants */
    bool speculative;    /* only an indirect call with an unknown target may reach it */
    bool threaded;       /* several threads may be running it at once */
    struct value *tape;  /* see ir_tape() */
    struct value *frame; /* the parameter that locates this call's record on the tape */
    uint64_t frame_bytes;
    struct function *reverse, *forward; /* its other half */
    unsigned id;
};

/* What --explain says of the loop whose back edge is `source`. */
struct remark {
    LLVMValueRef source;
    const char *text;
};

/* All that one request is compiled from and into. functions.at[0] is the entry, which nothing in
 * the program calls. */
struct program {
    struct arena *arena;
    struct diag *diag;
    LLVMModuleRef module, runtime;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMTypeRef i1, i8, i32, i64, ptr;
    VEC(struct function *) functions;
    unsigned value_count, op_count, region_count, mark_count;
    struct map constants, lifted;
    struct spaces *spaces; /* see spaces/spaces.h; NULL for plain host code */
    VEC(struct remark) remarks;
};

/* These loops fetch the next operation first, so the body may remove the current one. */
#define EACH_OP(o, region)                                                                         \
    for (struct op *o = (region)->first, *o##_next; o && (o##_next = o->next, 1); o = o##_next)
#define EACH_OP_BACKWARDS(o, region)                                                               \
    for (struct op *o = (region)->last, *o##_next; o && (o##_next = o->previous, 1); o = o##_next)
/* Every operation under a region, in program order, an owner before what it holds. */
#define WALK(o, region) for (struct op *o = (region)->first; o; o = ir_walk_next(o, region))

struct program *ir_program(struct arena *arena, struct diag *diag, LLVMModuleRef module);
struct function *ir_function(struct program *p, const char *name, LLVMValueRef source);
/* The next arm of `owner`, which must already be in a region. */
struct region *ir_arm(struct program *p, struct op *owner);
struct value *ir_param(struct program *p, struct region *region, LLVMTypeRef type, bool linear);
struct value *ir_result(struct program *p, struct op *op, LLVMTypeRef type, bool linear);
struct value *ir_constant(struct program *p, LLVMValueRef constant);
/* The function's handle on the tape: a last parameter, which emission supplies at every call. */
struct value *ir_tape(struct program *p, struct function *function);

/* Puts the operation before another one, or last if that is NULL. */
void ir_insert(struct op *op, struct region *region, struct op *before);
void ir_remove(struct op *op);
/* Uses of `old` become uses of `new` at the next ir_simplify(). */
void ir_replace(struct value *old, struct value *new);
struct value *ir_current(struct value *value);

struct op *ir_walk_next(const struct op *op, const struct region *top);
struct region *ir_parent(const struct region *region);
/* Whether the value is defined in the region or under it. */
bool ir_inside(const struct value *value, const struct region *region);
/* Whether `inner` is `outer` or lies under it. */
bool ir_within(const struct region *inner, const struct region *outer);
/* The pointer that an address is computed from by offsets. */
struct value *ir_base(struct value *address);
/* What operand `position` of a GEP is multiplied by. For a member of a struct it is 0, and the
 * member's offset is added to `*offset`. */
uint64_t ir_gep_scale(const struct program *p, const struct op *gep, unsigned position,
                      int64_t *offset);
/* The address that the operation reads or writes; NULL if it is no load, store or accumulation. */
struct value *ir_address(const struct op *op);
bool ir_is_loop_body(const struct region *region);
/* The operation that defines the value if it has that code, else NULL. */
struct op *ir_defined_by(const struct value *value, unsigned code);

/* Whether the value is an integer constant, or a vector of one repeated; sign-extended. */
bool ir_integer(const struct value *value, int64_t *number);
/* The same for a float that a double holds exactly. */
bool ir_real(const struct value *value, double *number);
bool ir_is_zero(const struct value *value);
bool ir_is_undefined(const struct value *value);
/* Bytes that a value of the type occupies in memory, padding to its alignment aside. */
unsigned ir_bytes(const struct program *p, LLVMTypeRef type);
/* Whether the call goes to the function or, for a name ending in '.', any overload of it. */
bool ir_calls(const struct op *op, const char *name);

/* Its results depend on its operands alone, and it has no effect. */
bool ir_is_pure(const struct op *op);
/* It begins or ends the life of arrays of variable length. */
bool ir_marks_stack(const struct op *op);
/* It is pure, but may not be run where the program would not run it. */
bool ir_may_trap(const struct op *op);
/* It is a pure call that takes far longer than an instruction. */
bool ir_calls_library(const struct op *op);
/* It must run even if its results are unused. What its arms hold does not count. */
bool ir_has_effect(const struct op *op);

/* Calls `visit` on each leaf of a type, with its byte offset. */
void ir_leaves(const struct program *p, LLVMTypeRef type, uint64_t offset,
               void (*visit)(void *context, LLVMTypeRef leaf, uint64_t offset), void *context);
unsigned ir_leaf_count(LLVMTypeRef type);

#endif
