/* What the two halves of lifting share: structure.c follows the branches, and instructions.c
 * translates what lies between them. */
#ifndef ADCC_LIFT_LIFTER_H
#define ADCC_LIFT_LIFTER_H

#include "ir/build.h"
#include "lift/cfg.h"

struct lifter {
    struct builder b;
    struct arena *scratch;
    struct cfg *cfg;
    struct map leaves; /* LLVM value -> value_list */
};

/* The values that stand for an LLVM operand. */
value_list lifter_leaves(struct lifter *l, LLVMValueRef llvm);
void lifter_define(struct lifter *l, LLVMValueRef llvm, value_list leaves);
/* Hands values to the doomed blocks, under the name of an LLVM value. */
void lifter_keep(struct lifter *l, LLVMValueRef llvm, value_list leaves);
void lifter_parameters(struct lifter *l, LLVMValueRef function);
void lifter_instruction(struct lifter *l, LLVMValueRef instruction);
/* A call or an invoke, whose result is left for the caller to define. */
struct op *lifter_call(struct lifter *l, LLVMValueRef call);

#endif
