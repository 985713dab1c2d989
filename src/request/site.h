/* One marker call: what it asks for, and the code that takes its place. */
#ifndef ADCC_REQUEST_SITE_H
#define ADCC_REQUEST_SITE_H

#include "request/fit.h"
#include "request/vocabulary.h"

/* It has no operands if it is a result returned through memory that the call does not supply. */
struct argument {
    LLVMValueRef value;
    value_list shadows;  /* one for each lane, */
    LLVMValueRef stride; /* or the first, and the bytes from each to the next */
    LLVMValueRef layout; /* a global that is to say whether the lanes are interleaved */
    bool by_reference;
    bool adds_adjoint; /* into what its shadow points to, instead of returning it */
};

/* The call's operands, paired with the parameters of one function that it may name. */
struct binding {
    struct request wanted;
    struct request *request; /* set once asked for */
    struct argument *arguments;
    value_list seeds;         /* none for 1 */
    LLVMValueRef tape;        /* the operand that is the tape, if any */
    LLVMValueRef tape_buffer; /* else where the tape is kept */
    bool returns_primal, returns_shadow, keeps_tape;
    enum fitting fitting;
};

struct site {
    LLVMValueRef call;
    enum entry entry;
    LLVMValueRef buffer;          /* the call's own sret pointer, if any */
    LLVMValueRef function;        /* the operand */
    VEC(struct binding) bindings; /* one for each function that the operand may be */
};

/* Fills in a site that has its call and entry; false after reporting what is wrong with it. */
bool site_parse(struct front *front, struct site *site);
/* The type that the program expects back. */
LLVMTypeRef site_declared_type(const struct site *site);
/* Needs an answer to the request of every binding. */
void site_replace(struct front *front, struct site *site);
/* Puts a call or invoke of `callee` where `old` is, and erases that. */
void site_redirect(struct front *front, LLVMValueRef old, LLVMValueRef callee,
                   value_list arguments);
/* Replaces a call of __enzyme_augmentsize: a tape is always one pointer. */
void site_replace_size(struct front *front, LLVMValueRef call);

#endif
