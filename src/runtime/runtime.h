/* What derivatives call at run time. adcc adds to its output only the parts that it uses, as
 * internal functions, so they need nothing but the C library. */
#ifndef ADCC_RUNTIME_RUNTIME_H
#define ADCC_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE __attribute__((always_inline))
#define OUTLINE __attribute__((noinline))

struct chunk {
    struct chunk *next;
    char *end;
    uint64_t before; /* the bytes in use in the chunks before it */
};

/* A bump allocator over a chain of chunks. It lies in the first of them. */
struct tape {
    struct chunk first;
    char *top, *end;
    struct chunk *current;
    struct deferred *deferred;
    struct table *table;
    struct journal *journal; /* see journal.c */
    struct frame *roots;     /* see collector.c */
    struct mail *mail;       /* see mpi_messages.c */
    struct seat *seat;       /* see team.h */
};

typedef void releaser(void *block, uintptr_t second, uintptr_t third);

__attribute__((noreturn, cold)) void adcc_stop(const char *message);
/* A thread that keeps to one place in the pool gets back the tape that is in its own cache. */
struct tape *adcc_tape_open_from(unsigned place);
void adcc_tape_close_to(struct tape *tape, unsigned place);
void adcc_tape_release(struct tape *tape, char *mark, const struct deferred *deferred);
void *adcc_tape_reserve(struct tape *tape, uint64_t bytes, uint64_t align);
/* Calls `release` when the tape is closed. */
void adcc_tape_defer(struct tape *tape, releaser *release, void *block, uint64_t second,
                     uint64_t third);

#endif
