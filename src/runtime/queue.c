/* The test that lets queued calls of a gradient run together; see request/queue.h. */
#include "runtime.h"

struct range {
    uintptr_t low, high;
};

static inline struct range covered(const uintptr_t *pointers, uint64_t count, int64_t low,
                                   int64_t high)
{
    uintptr_t least = UINTPTR_MAX, most = 0;
    for (uint64_t i = 0; i < count; i++) {
        least = pointers[i] < least ? pointers[i] : least;
        most = pointers[i] > most ? pointers[i] : most;
    }
    return (struct range){least + (uintptr_t)low, most + (uintptr_t)high};
}

/* Whether the bytes from `low` to `high` past any of the first pointers are apart from those past
 * any of the second. */
int adcc_queue_apart(const uintptr_t *first, uint64_t first_count, int64_t first_low,
                     int64_t first_high, const uintptr_t *second, uint64_t second_count,
                     int64_t second_low, int64_t second_high)
{
    struct range x = covered(first, first_count, first_low, first_high);
    struct range y = covered(second, second_count, second_low, second_high);
    return x.low <= x.high && y.low <= y.high && (x.high <= y.low || y.high <= x.low);
}
