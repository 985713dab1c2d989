/* Whether a gradient's calls may wait until the loop that makes them ends. */
#ifndef ADCC_REQUEST_QUEUE_LOOP_H
#define ADCC_REQUEST_QUEUE_LOOP_H

#include "support/llvm.h"
#include "support/map.h"

/* The blocks of the innermost loop around a call, and those that it leaves for. */
struct caller_loop {
    struct map inside;
    VEC(LLVMBasicBlockRef) exits;
};

/* False unless there is such a loop, and nothing in it could tell when the call is made. `graphs`
 * remembers the functions looked at. */
bool queue_find_loop(struct arena *arena, struct map *graphs, LLVMValueRef call,
                     struct caller_loop *loop);

#endif
