/* Closed tapes wait in a pool with their chunks, so that a repeated call touches no new pages. */
#define _POSIX_C_SOURCE 200809L
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>

enum { LINE = 64, FIRST_CHUNK = 1 << 14, POOL_SIZE = 64 };
#define LARGEST_STEP ((size_t)1 << 24)
#define KEPT_BYTES ((size_t)1 << 28)

struct deferred {
    struct deferred *next;
    releaser *release;
    void *block;
    uintptr_t second, third;
};

static struct tape *adcc_tape_pool[POOL_SIZE];

OUTLINE void adcc_stop(const char *message)
{
    dprintf(2, "adcc: %s\n", message);
    abort();
}

static struct chunk *adcc_tape_new_chunk(uint64_t bytes)
{
    bytes = (bytes + LINE - 1) & -(uint64_t)LINE;
    struct chunk *chunk = aligned_alloc(LINE, bytes);
    if (!chunk)
        adcc_stop("out of memory for the tape");
    *chunk = (struct chunk){NULL, (char *)chunk + bytes, 0};
    return chunk;
}

static size_t size_of(const struct chunk *chunk)
{
    return (size_t)(chunk->end - (const char *)chunk);
}

OUTLINE struct tape *adcc_tape_open_from(unsigned place)
{
    struct tape *tape = NULL;
    for (unsigned i = place; i < POOL_SIZE && !tape; i++)
        if (__atomic_load_n(&adcc_tape_pool[i], __ATOMIC_RELAXED))
            tape = __atomic_exchange_n(&adcc_tape_pool[i], NULL, __ATOMIC_ACQUIRE);
    if (!tape)
        tape = (struct tape *)adcc_tape_new_chunk(FIRST_CHUNK);
    *tape = (struct tape){.first = tape->first,
                          .top = (char *)tape + (sizeof *tape + LINE - 1) / LINE * LINE,
                          .end = tape->first.end,
                          .current = &tape->first};
    return tape;
}

static void free_after(struct chunk *last)
{
    while (last->next) {
        struct chunk *chunk = last->next;
        last->next = chunk->next;
        free(chunk);
    }
}

static void run_deferred(struct tape *tape, const struct deferred *until)
{
    for (struct deferred *d; (d = tape->deferred) != until; tape->deferred = d->next)
        d->release(d->block, d->second, d->third);
}

OUTLINE void adcc_tape_close_to(struct tape *tape, unsigned place)
{
    run_deferred(tape, NULL);
    struct chunk *last = &tape->first;
    for (size_t kept = 0; last->next && (kept += size_of(last->next)) <= KEPT_BYTES;)
        last = last->next;
    free_after(last);
    for (unsigned i = place; i < POOL_SIZE; i++) {
        struct tape *empty = NULL;
        if (__atomic_compare_exchange_n(&adcc_tape_pool[i], &empty, tape, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
            return;
    }
    free_after(&tape->first);
    free(tape);
}

OUTLINE struct tape *adcc_tape_open(void)
{
    return adcc_tape_open_from(0);
}

OUTLINE void adcc_tape_close(struct tape *tape)
{
    adcc_tape_close_to(tape, 0);
}

OUTLINE uint64_t adcc_tape_used(const struct tape *tape)
{
    return tape->current->before + (uint64_t)(tape->top - (char *)tape->current);
}

OUTLINE char *adcc_tape_grow(struct tape *tape, uint64_t bytes)
{
    if (bytes > PTRDIFF_MAX / 2)
        adcc_stop("out of memory for the tape");
    struct chunk *current = tape->current, *next = current->next;
    if (!next || size_of(next) < bytes + LINE) {
        struct chunk *rest = next ? next->next : NULL;
        size_t step = size_of(current) < LARGEST_STEP ? 2 * size_of(current) : LARGEST_STEP;
        free(next);
        next = current->next = adcc_tape_new_chunk(step > bytes + LINE ? step : bytes + LINE);
        next->next = rest;
    }
    next->before = adcc_tape_used(tape);
    tape->current = next;
    tape->end = next->end;
    return (char *)next + LINE;
}

/* `top` stays a multiple of 8 and `end` of LINE, which is the most that `align` may be. */
INLINE void *adcc_tape_reserve(struct tape *tape, uint64_t bytes, uint64_t align)
{
    char *start = align > 8 ? tape->top + (-(uintptr_t)tape->top & (align - 1)) : tape->top;
    if (__builtin_expect(bytes > (uint64_t)(tape->end - start), 0))
        start = adcc_tape_grow(tape, bytes);
    tape->top = start + ((bytes + 7) & -(uint64_t)8);
    return start;
}

/* The same where the caller is to be differentiated, which takes this for an allocator. */
OUTLINE void *adcc_tape_allocate(struct tape *tape, uint64_t bytes, uint64_t align)
{
    return adcc_tape_reserve(tape, bytes, align);
}

INLINE char *adcc_tape_mark(const struct tape *tape)
{
    return tape->top;
}

INLINE struct deferred *adcc_tape_mark_deferred(const struct tape *tape)
{
    return tape->deferred;
}

OUTLINE void adcc_tape_rewind(struct tape *tape, const char *mark, const struct deferred *deferred)
{
    run_deferred(tape, deferred);
    struct chunk *chunk = &tape->first;
    while (mark <= (char *)chunk || mark > chunk->end)
        chunk = chunk->next;
    tape->current = chunk;
    tape->end = chunk->end;
}

/* Takes back all that was reserved since the mark. The fence keeps the compiler from reordering
 * the old and the new accesses to those bytes, which it is told cannot overlap. */
INLINE void adcc_tape_release(struct tape *tape, char *mark, const struct deferred *deferred)
{
    if (__builtin_expect(
            mark <= (char *)tape->current || mark > tape->end || tape->deferred != deferred, 0))
        adcc_tape_rewind(tape, mark, deferred);
    tape->top = mark;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Those three where the caller is to be differentiated. */
OUTLINE char *adcc_tape_mark_call(const struct tape *tape)
{
    return adcc_tape_mark(tape);
}

OUTLINE struct deferred *adcc_tape_mark_deferred_call(const struct tape *tape)
{
    return adcc_tape_mark_deferred(tape);
}

OUTLINE void adcc_tape_release_call(struct tape *tape, char *mark, const struct deferred *deferred)
{
    adcc_tape_release(tape, mark, deferred);
}

void adcc_tape_defer(struct tape *tape, releaser *release, void *block, uint64_t second,
                     uint64_t third)
{
    struct deferred *d = adcc_tape_reserve(tape, sizeof *d, 8);
    *d = (struct deferred){tape->deferred, release, block, second, third};
    tape->deferred = d;
}
