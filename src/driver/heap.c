#include "driver/heap.h"

#include <limits.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { HUGE_PAGE = 2 << 20, RESERVE = 512 << 20 };

/* Reserving costs nothing but addresses, unless those are what is limited. */
static bool may_reserve(void)
{
    struct rlimit space, data;
    return !getrlimit(RLIMIT_AS, &space) && space.rlim_cur == RLIM_INFINITY &&
           !getrlimit(RLIMIT_DATA, &data) && data.rlim_cur == RLIM_INFINITY;
}

/* All threads share one heap, which grows once, is marked, and never shrinks. */
void heap_prefer_huge_pages(void)
{
    if (!may_reserve() || !mallopt(M_ARENA_MAX, 1) || !mallopt(M_TRIM_THRESHOLD, INT_MAX) ||
        !mallopt(M_MMAP_MAX, 0))
        return;
    char *reserve = malloc(RESERVE);
    if (reserve)
        madvise(reserve + -(uintptr_t)reserve % HUGE_PAGE, RESERVE - HUGE_PAGE, MADV_HUGEPAGE);
    free(reserve);
}
