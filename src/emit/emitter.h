/* What the files of emission share. */
#ifndef ADCC_EMIT_EMITTER_H
#define ADCC_EMIT_EMITTER_H

#include "emit/emit.h"

enum { SCOPE_COUNT = 32 };

struct emitter {
    struct program *p;
    const struct request *request;
    LLVMBuilderRef builder;
    LLVMValueRef *values;    /* by id */
    LLVMValueRef *functions; /* by id; each takes the tape last, and returns a struct */
    LLVMValueRef scopes[SCOPE_COUNT], other_scopes[SCOPE_COUNT];
    bool uses_tape;

    /* Of the function being emitted. */
    const struct function *function;
    LLVMValueRef llvm;
    struct map kept;   /* a value of the source -> its stack slot */
    struct map doomed; /* blocks and instructions of the source -> their copies */
    VEC(LLVMBasicBlockRef) unfinished;
};

/* functions.c */
void emit_functions(struct emitter *e);
LLVMValueRef emitted(struct emitter *e, const struct value *value);
LLVMBasicBlockRef emit_block(struct emitter *e);
LLVMValueRef emit_stack_slot(struct emitter *e, LLVMTypeRef type);

/* operations.c */
void emit_operation(struct emitter *e, const struct op *op);
/* A copy of an instruction at the builder, without the metadata that would not hold there. */
LLVMValueRef emit_clone(struct emitter *e, LLVMValueRef instruction);

/* calls.c */
void emit_call(struct emitter *e, const struct op *op);
LLVMValueRef emit_runtime(struct emitter *e, const char *name, LLVMValueRef *arguments);
/* Takes the leaves of a value from `*leaves`, and moves that past them. */
LLVMValueRef emit_assemble(struct emitter *e, LLVMTypeRef type, LLVMValueRef **leaves);
void emit_disassemble(struct emitter *e, LLVMValueRef value, llvm_list *leaves);
LLVMValueRef *emitted_all(struct emitter *e, const value_list *values);

/* fork.c */
void emit_fork(struct emitter *e, const struct op *op);

/* doomed.c */
void emit_keep(struct emitter *e, const struct op *op);
/* The copy of a doomed block, which the current block is about to branch to. */
LLVMBasicBlockRef emit_doomed_edge(struct emitter *e, LLVMBasicBlockRef target);
void emit_doomed_blocks(struct emitter *e);

/* scopes.c */
void emit_scopes(struct emitter *e, LLVMValueRef instruction, struct access access);

#endif
