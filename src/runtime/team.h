/* The threads of an OpenMP region. The first uses the tape of the code around the region; the
 * others have tapes of their own, which last as long as that one. */
#ifndef ADCC_RUNTIME_TEAM_H
#define ADCC_RUNTIME_TEAM_H

#include "claims.h"
#include "runtime.h"

struct range {
    uint64_t low, high;
};

/* The adjoints that one strip of a loop reaches through one pointer. */
struct stream {
    struct range range;
    uint64_t work, width, use;
    uint64_t offset; /* from them to their private copy; 0 if they have none */
};

enum claim_state { CLAIM_NONE, CLAIM_WAITING, CLAIM_EXCLUSIVE, CLAIM_ATOMIC };

struct seat {
    /* What other threads read. */
    _Alignas(128) uint32_t state, claimed;
    struct range claims[MOST_STREAMS];

    _Alignas(128) struct team *team;
    struct tape *tape;
    uint32_t number, team_size, stream_count;
    struct stream streams[MOST_STREAMS];
    char *copies; /* all zero between strips */
    uint64_t copy_bytes;
};

struct team {
    struct seat **seats;
    uint32_t capacity;
    _Alignas(128) uint64_t clock; /* the events so far in this region */
    uint32_t lock;
};

/* NULL unless other threads are at work beside this one. */
static inline INLINE struct seat *seat_of(const struct tape *tape)
{
    return tape->seat && tape->seat->team_size > 1 ? tape->seat : NULL;
}

/* A thread never waits for another while it holds a claim. */
static inline INLINE void drop_claim(struct seat *seat)
{
    __atomic_store_n(&seat->state, CLAIM_NONE, __ATOMIC_RELEASE);
}

/* One round of a wait; `rounds` starts at 0. */
void adcc_team_pause(unsigned *rounds);
void *adcc_team_allocate(uint64_t bytes);

#endif
