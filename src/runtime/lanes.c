/* The blocks of interleaved shadows, aligned so that no vector straddles two cache lines. */
#include "runtime.h"

#include <stdlib.h>

enum { LINE = 64 };

INLINE void *adcc_lanes_allocate(uint64_t bytes)
{
    return aligned_alloc(LINE, (bytes + LINE - 1) & -(uint64_t)LINE);
}

INLINE void adcc_lanes_free(void *block)
{
    free(block);
}
