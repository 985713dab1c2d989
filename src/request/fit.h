/* Conversions between the types at a marker call and those of the derivative. The call went through
 * the C ABI, often as a variadic one, so the two rarely agree as they stand. */
#ifndef ADCC_REQUEST_FIT_H
#define ADCC_REQUEST_FIT_H

#include "request/front.h"

bool operand_fits(struct front *front, LLVMValueRef operand, LLVMTypeRef wanted);
LLVMValueRef fit_operand(struct front *front, LLVMValueRef value, LLVMTypeRef wanted);

enum fitting {
    FIT_NONE,    /* the types cannot be reconciled */
    FIT_NOTHING, /* one side has no value */
    FIT_MEMBERS, /* each part becomes one member */
    FIT_BYTES,   /* the parts are laid out as a struct, and read as the declared type */
    FIT_FIRST,   /* the first part alone */
};

/* `parts` is a struct type. `in_memory`: the declared type is returned through a pointer. */
enum fitting result_fitting(struct front *front, enum mode mode, LLVMTypeRef parts,
                            LLVMTypeRef declared, bool in_memory);
/* Gives the value to return, or with a `buffer` stores it there and gives NULL. */
LLVMValueRef fit_result(struct front *front, enum fitting fitting, LLVMValueRef parts,
                        LLVMTypeRef declared, LLVMValueRef buffer);

/* Gives the function its first block, and moves the builder there. */
void build_body(struct front *front, LLVMValueRef function);
LLVMBasicBlockRef add_block(struct front *front);

/* A loop of one block that runs `count` times, at least once. */
struct counted {
    LLVMBasicBlockRef from[2];
    LLVMValueRef index, count;
};

struct counted build_counted(struct front *front, LLVMValueRef count);
void build_counted_end(struct front *front, struct counted loop);

/* `value` is NULL in a function that returns nothing. */
void build_return(struct front *front, LLVMValueRef value);
LLVMValueRef build_struct(struct front *front, value_list members);
/* An array of the lanes, or the only one. */
LLVMValueRef build_lanes(struct front *front, value_list lanes);
LLVMValueRef take_lane(struct front *front, LLVMValueRef lanes, unsigned lane, unsigned width);
/* The lanes of a shadow that lie `stride` bytes apart. */
LLVMValueRef build_strided_lanes(struct front *front, LLVMValueRef first, LLVMValueRef stride,
                                 unsigned width);
/* A slot in the entry block of the function being built, aligned for any type. */
LLVMValueRef build_slot(struct front *front, LLVMTypeRef type);
/* These two assume no alignment, since the memory is the caller's. */
LLVMValueRef fit_load(struct front *front, LLVMTypeRef type, LLVMValueRef address);
void fit_store(struct front *front, LLVMValueRef value, LLVMValueRef address);
LLVMValueRef build_member_address(struct front *front, LLVMTypeRef aggregate, LLVMValueRef address,
                                  unsigned index);
/* Adds each floating-point member of the adjoint into memory of the same type. */
void build_accumulate(struct front *front, LLVMValueRef adjoint, LLVMValueRef address);
LLVMValueRef fit_call(struct front *front, LLVMValueRef function, value_list arguments);
/* The same, for a function with a calling convention and ABI attributes of its own. */
LLVMValueRef build_abi_call(struct front *front, LLVMValueRef function, value_list arguments);
/* Gives a function or call the attributes that say how a value is passed; none of those that
 * promise anything. */
void copy_abi(LLVMValueRef from, LLVMAttributeIndex source, LLVMValueRef to,
              LLVMAttributeIndex target, bool keep_byval);
/* 1 in every floating-point member and lane. */
LLVMValueRef unit_seed(struct arena *arena, LLVMTypeRef type);

#endif
