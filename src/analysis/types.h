/* Type analysis: what each byte of each value and object is used as, and what pointers point to.
 *
 * It covers the whole request at once and ignores order. It lifts the functions that the entry
 * reaches, in a version for each kind of calling context, and puts a test and a direct call before
 * an indirect one for each function that it may reach. Facts are about the values that exist when
 * it returns. */
#ifndef ADCC_ANALYSIS_TYPES_H
#define ADCC_ANALYSIS_TYPES_H

#include "analysis/objects.h"
#include "request/request.h"

/* Bytes copied unchanged, between values, objects or both. */
struct flow {
    struct place from, to;
    uint64_t bytes;
    struct op *op;
    bool repeats; /* `bytes` is one period of a longer copy */
};

/* A call whose target is not known, and the functions already tested for. */
struct indirect {
    struct op *call;
    struct map tested;
    bool open; /* the pointer may come from outside */
};

/* An address one word before a pointer, where an aligning allocator may keep the block's start. */
struct prefix {
    const struct op *step;
    bool written; /* the start is stored there */
    bool plain;   /* it has turned out to be an address like any other */
};

struct types {
    struct program *p;
    const struct request *request;
    struct objects objects;
    VEC(struct object *) values; /* by id */
    VEC(struct flow) flows;
    struct map flow_of;  /* a memory copy -> its flow */
    struct map globals;  /* variable or function -> its object */
    struct map guessed;  /* calls whose target only the pointer's type suggests */
    struct map indirect; /* call -> struct indirect */
    struct map moved;    /* values that are copied somewhere, not only computed with */
    struct map pointed;  /* pointers that are used as they are, not only to add a constant to */
    VEC(const struct request_parameter *) parameters; /* of each leaf */
    VEC(struct op *) deferred, bit_ops, indirect_calls;
    VEC(struct op *) unbound; /* calls that wait for a version of their callee */
    struct map versions;      /* of each function; see contexts.c */
    unsigned copied;          /* the operations in all but first versions */
    struct map prefix_of;     /* address -> struct prefix */
    VEC(struct prefix *) prefixes;
};

struct types *types_analyze(struct program *p, const struct request *request);

/* The first byte of a value. */
struct place types_value(struct types *t, struct value *value);
/* What a pointer points to. */
struct place types_pointee(struct types *t, struct value *pointer);
/* The kinds of all the value's bytes together. */
unsigned types_kinds(struct types *t, struct value *value);
/* The request's description of each parameter of the entry. */
const struct request_parameter *types_parameter(const struct types *t, const struct value *param);

/* The global that the input names as a global's shadow, or NULL. */
LLVMValueRef types_given_shadow(LLVMValueRef global);

/* Whether the constant is an address given as a number, as a JIT gives those of its variables. */
bool types_is_absolute(LLVMValueRef constant);

/* Shared by the files that make up the analysis. */
void types_constrain(struct types *t, struct op *op);
void types_note_pointers(struct types *t, const struct op *op);
void types_address(struct types *t, struct op *op);
void types_call(struct types *t, struct op *call);
/* Gives each unbound call its callee. */
void types_bind_calls(struct types *t);
/* The version of the target that suits the call's arguments; NULL if it cannot be lifted. */
struct function *types_version(struct types *t, const struct op *call);
void types_find_prefixes(struct types *t, const struct function *function);
/* Constrains an address if it is that of a prefix, and says whether it was. */
bool types_address_prefix(struct types *t, const struct op *op);
/* Makes plain the prefixes that the facts so far do not bear out. */
void types_check_prefixes(struct types *t);
/* Tells each block its prefix, and each prefix who reaches it. */
void types_tie_prefixes(struct types *t);
void types_copy(struct types *t, struct op *op, struct place from, struct place to, uint64_t bytes);
void types_assign(struct types *t, struct op *op, struct value *from, struct value *to);
/* The value is computed with, as what its type says. */
void types_use(struct types *t, struct value *value);
void types_resolve_indirect(struct types *t, struct op *call);
/* The largest number known to divide the integer once `*offset` is taken off; 0 if that leaves 0.
 */
uint64_t types_stride(struct types *t, struct value *number, int64_t *offset);
/* Whether the integer, read as signed, is known not to be negative. */
bool types_is_natural(const struct value *number);
/* Gives kinds to the bytes that have none from the declared types of the entry's parameters. */
void types_apply_declared(struct types *t);

#endif
