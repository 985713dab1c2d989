/* Rewrites of LLVM IR that keep its meaning and leave fewer constructs to differentiate. They run
 * on the scratch module, so they may change any function that has a body. */
#ifndef ADCC_PREPARE_REWRITE_H
#define ADCC_PREPARE_REWRITE_H

#include "support/arena.h"

#include <llvm-c/Core.h>

/* The attribute of a call that no derivative passes through, whatever may reach it. */
#define DETACHED_CALL "adcc-detached"
/* Gives it to each call of the function. */
void rewrite_detach_calls(LLVMValueRef function);
bool rewrite_is_detached(LLVMValueRef call);

/* Gives bodies, from library/, to the library functions that the module calls and that move active
 * data. A body is named adcc_lib_NAME, is internal, and replaces NAME in calls only: the address of
 * NAME is still the library's own. Runs before inlining. */
void rewrite_library_calls(struct arena *arena, LLVMModuleRef module);

/* A function of library/, brought into the module of the function that is to call it. */
LLVMValueRef rewrite_library_helper(LLVMValueRef user, const char *name);

/* Replaces the trampolines of internal procedures with plain functions. Runs after inlining. */
void rewrite_trampolines(struct arena *arena, LLVMModuleRef module);

/* Whether no body in the module could tell if threads ran one after another. */
bool rewrite_threads_can_take_turns(struct arena *arena, LLVMModuleRef module);

/* Readies calls of library functions that no row of analysis/models.c can describe: setjmp, syscall
 * and the members of memory resources. Runs before inlining. */
void rewrite_system_calls(struct arena *arena, LLVMModuleRef module);
/* Whether a pointer in the module may lead to a function of the library's memory resources. */
bool rewrite_found_resources(LLVMModuleRef module);

/* Turns computed gotos into switches. Runs before inlining. */
void rewrite_labels(struct arena *arena, LLVMModuleRef module);

/* The first gives models to Rust's formatting, before bodies are stripped. The second, after
 * inlining, takes them from the calls of which they may be untrue. */
void rewrite_rust_formatting(struct arena *arena, LLVMModuleRef module);
void rewrite_rust_doubts(struct arena *arena, LLVMModuleRef module);

/* Sends direct calls of each variadic function that has a body to a function with fixed parameters,
 * named NAME.adcc.fixed, which reads the rest from memory. Runs before inlining. */
void rewrite_variadics(struct arena *arena, LLVMModuleRef module);

/* Expands into plain loads, stores, branches, arithmetic, shuffles and element-wise intrinsics:
 * masked and gathering memory intrinsics, vector reductions, intrinsics with several results,
 * target intrinsics that compute or move floats, vector elements chosen at run time, and inline
 * assembly that is empty or a single known instruction. Runs after LLVM's passes, which would
 * fold some of it back. */
void rewrite_intrinsics(struct arena *arena, LLVMModuleRef module);

/* Turns OpenMP's reductions into critical sections. Runs before inlining. */
void rewrite_reductions(LLVMModuleRef module);

/* In a program with parallel regions, turns atomic updates of floats into plain code between calls
 * of adcc_atomic_begin and adcc_atomic_end. Sums stay if nothing can observe their order. */
struct scratch;
void rewrite_atomics(struct scratch *scratch);

/* Weakens the alias metadata of accesses that may hold other than their declared type. */
void rewrite_puns(struct arena *arena, LLVMModuleRef module);

#endif
