/* The compiler proper: requests in, derivative functions out. */
#ifndef ADCC_DIFFERENTIATE_H
#define ADCC_DIFFERENTIATE_H

#include "request/request.h"
#include "support/diag.h"

#include <stdio.h>

/* What --dump can print, in pipeline order. */
#define STAGES(X)                                                                                  \
    X(PREPARE, "prepare", "the LLVM IR that is differentiated, after inlining and clean-up")       \
    X(LIFT, "lift", "each function as a tree of regions")                                          \
    X(TYPES, "types", "what each byte of each value and object holds")                             \
    X(ACTIVITY, "activity", "which values and objects carry derivatives")                          \
    X(MEMORY, "memory", "which loads read memory that is overwritten later")                       \
    X(LINEARIZE, "linearize", "the tangent program")                                               \
    X(TRANSPOSE, "transpose", "both sweeps, before the tape joins them")                           \
    X(LOOPS, "loops", "both sweeps, after the loop transformations")                               \
    X(USE, "use", "the forward values that the reverse sweep reads")                               \
    X(PLAN, "plan", "the min-cut: what is cached and what is recomputed")                          \
    X(MINCUT, "mincut", "the same as a Graphviz graph")                                            \
    X(LOWER, "lower", "the functions to emit, with their storage")

#define STAGE_ENUM(id, name, help) STAGE_##id,
enum stage { STAGES(STAGE_ENUM) STAGE_COUNT };
#undef STAGE_ENUM

struct settings {
    bool optimize;  /* false for -O0: tape everything, transform nothing */
    unsigned dumps; /* bit 1 << stage */
    FILE *dump_file;
    FILE *explain; /* where to say what was done with each loop; NULL for nowhere */
    uint64_t tape_budget;
    bool vector_math;
    bool queues; /* see request/queue.h */
};

/* Adds to the module the functions that answer each request, and the helpers they call. Nothing
 * else in the module changes, and handles into it stay valid. The module must be valid and have a
 * data layout. Each call copies the module once, so requests come in batches: one for each depth of
 * nesting. Returns false if any request that is not optional was refused. */
bool differentiate(LLVMModuleRef module, struct request *const *requests, unsigned count,
                   const struct settings *settings, struct diag *diag);

#endif
