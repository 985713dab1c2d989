/* Constructors for operations. They fold identities such as x + 0, so they may return an operand.
 * Float operations are linear if an operand is. */
#ifndef ADCC_IR_BUILD_H
#define ADCC_IR_BUILD_H

#include "ir/ir.h"

struct builder {
    struct program *p;
    struct region *region;
    struct op *before;   /* NULL for the end of the region */
    LLVMValueRef source; /* the instruction that new operations are derived from */
};

struct builder build_before(struct program *p, struct op *op);
struct builder build_after(struct program *p, struct op *op);
struct builder build_at_start(struct program *p, struct region *region);
struct builder build_at_end(const struct builder *b, struct region *region);

/* A list of values as two arguments: an array and its length. */
#define VALUES(...)                                                                                \
    (struct value *[]){__VA_ARGS__},                                                               \
        (unsigned)(sizeof((struct value *[]){__VA_ARGS__}) / sizeof(struct value *))

/* An operation with no results yet. */
struct op *build_op(struct builder *b, unsigned code, struct value *const *in, unsigned count);
struct value *build_value(struct builder *b, unsigned code, LLVMTypeRef type,
                          struct value *const *in, unsigned count);
/* The same operation, with the same operands and new results, but with no arms. */
struct op *build_clone(struct builder *b, const struct op *op);

struct value *build_int(struct builder *b, LLVMTypeRef type, int64_t number);
struct value *build_size(struct builder *b, uint64_t number);
struct value *build_real(struct builder *b, LLVMTypeRef type, double number);
struct value *build_zero(struct builder *b, LLVMTypeRef type);
struct value *build_poison(struct builder *b, LLVMTypeRef type);
/* A scalar in every lane of `type`, or a shorter vector over and over. */
struct value *build_splat(struct builder *b, struct value *x, LLVMTypeRef type);
/* Each lane as many times in a row as it takes to make `lanes`. */
struct value *build_stretch(struct builder *b, struct value *x, unsigned lanes);

struct value *build_binary(struct builder *b, unsigned code, struct value *x, struct value *y);
struct value *build_negate(struct builder *b, struct value *x);
struct value *build_not(struct builder *b, struct value *x);
/* `predicate` is an LLVMIntPredicate or an LLVMRealPredicate, as the operands' type requires. */
struct value *build_compare(struct builder *b, unsigned predicate, struct value *x,
                            struct value *y);
/* A vector of conditions is stretched over the values. */
struct value *build_select(struct builder *b, struct value *condition, struct value *x,
                           struct value *y);
struct value *build_cast(struct builder *b, unsigned code, struct value *x, LLVMTypeRef type);
/* The same bits as another type of their size, be either of them pointers. */
struct value *build_reinterpret(struct builder *b, struct value *x, LLVMTypeRef type);
/* The same number as a wider or narrower integer, or float. */
struct value *build_resize(struct builder *b, struct value *x, LLVMTypeRef type, bool is_signed);
/* OP_SHUFFLE; `y` may be NULL. The mask must outlive the program. */
struct value *build_shuffle(struct builder *b, struct value *x, struct value *y, const int *mask,
                            LLVMTypeRef type);
/* The lanes from `first` on that make up `type`; those that `x` lacks are zero. */
struct value *build_slice(struct builder *b, struct value *x, int first, LLVMTypeRef type);

/* The address `bytes` past the pointer. */
struct value *build_offset(struct builder *b, struct value *pointer, struct value *bytes);
struct value *build_load(struct builder *b, LLVMTypeRef type, struct value *address,
                         unsigned align);
struct op *build_store(struct builder *b, struct value *value, struct value *address,
                       unsigned align);
struct value *build_reserve(struct builder *b, struct value *bytes, unsigned align);

struct op *build_call(struct builder *b, LLVMValueRef target, struct value *const *in,
                      unsigned count);
LLVMValueRef runtime_function(struct program *p, const char *name);
/* Calls a function of runtime/, and gives its result if it has one. */
struct value *build_runtime(struct builder *b, const char *name, struct value *const *in,
                            unsigned count);
/* An OP_UNDO for a function of runtime/. */
struct op *build_undo(struct builder *b, const char *name, struct value *const *in, unsigned count);
/* Calls a pure intrinsic that is overloaded on its first operand, and on its last if that differs.
 */
struct value *build_intrinsic(struct builder *b, const char *name, struct value *const *in,
                              unsigned count);
/* An OP_ZERO, OP_COPY or OP_DRAIN; `from` is NULL for the first. */
struct op *build_segment(struct builder *b, unsigned code, struct value *to, struct value *from,
                         struct value *bytes, struct segment segment);
/* Hands a runtime function the tape and all it needs to make `call` on `block` later. */
void build_deferred_call(struct builder *b, const char *name, const struct op *call,
                         struct value *block);
/* Ends the program with a message if the condition holds. */
void build_stop(struct builder *b, struct value *condition, const char *message);
struct value *build_tape(struct builder *b);

struct op *build_if(struct builder *b, struct value *condition);
/* Runs what is built with the returned builder only if the condition holds. */
struct builder build_when(struct builder *b, struct value *condition);
/* A new result of an OP_IF. */
struct value *build_merge(struct builder *b, struct op *branch, struct value *x, struct value *y);
/* A loop with its counter and nothing carried. With no `count` its first yield is to be set. */
struct op *build_loop(struct builder *b, struct value *count);
/* Carries one more value round the loop, unchanged until its yield is set; gives the parameter. */
struct value *build_carry(struct builder *b, struct op *loop, struct value *first, bool linear);

#endif
