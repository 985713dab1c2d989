/* A thread publishes the ranges that it is about to add to, then looks at everyone else's, as in
 * Burns's mutual exclusion: it gives way to threads with lower numbers and outwaits the others. */
#include "team.h"

#include <stdlib.h>

/* A range gets a private copy at once if it is added to EAGER_REUSE times over. It gets one instead
 * of a wait if it is at most SPARSEST times what is added, or small. */
enum { EAGER_REUSE = 16, SPARSEST = 8, SMALL_RANGE = 1024, LINE = 64, MERGED_PIECE = 1 << 15 };

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

static bool overlap(struct range x, struct range y)
{
    return x.low < y.high && y.low < x.high;
}

static uint64_t bytes_of(struct range range)
{
    return range.high - range.low;
}

static bool has_claimed(struct seat *other, struct range range)
{
    for (uint32_t i = 0, count = LOAD(other->claimed); i < count; i++)
        if (overlap(range, (struct range){LOAD(other->claims[i].low), LOAD(other->claims[i].high)}))
            return true;
    return false;
}

static bool conflicts(const struct seat *seat, struct seat *other, enum claim_state wanted)
{
    enum claim_state state = LOAD(other->state);
    if (state < CLAIM_EXCLUSIVE || (state == CLAIM_ATOMIC && wanted == CLAIM_ATOMIC))
        return false;
    for (uint32_t i = 0; i < seat->claimed; i++)
        if (has_claimed(other, seat->claims[i]))
            return true;
    return false;
}

static void acquire(struct seat *seat, const struct range *ranges, uint32_t count,
                    enum claim_state wanted)
{
    drop_claim(seat);
    for (uint32_t i = 0; i < count; i++) {
        PUBLISH(seat->claims[i].low, ranges[i].low);
        PUBLISH(seat->claims[i].high, ranges[i].high);
    }
    PUBLISH(seat->claimed, count);
    for (uint32_t next = 0; count && next < seat->team_size;) {
        if (!next)
            __atomic_store_n(&seat->state, wanted, __ATOMIC_SEQ_CST);
        struct seat *other = seat->team->seats[next++];
        if (other == seat || !conflicts(seat, other, wanted))
            continue;
        if (other->number < seat->number) {
            PUBLISH(seat->state, CLAIM_WAITING);
            next = 0;
        }
        for (unsigned rounds = 0; conflicts(seat, other, wanted);)
            adcc_team_pause(&rounds);
    }
}

OUTLINE void adcc_claim_range(const struct tape *tape, uint64_t low, uint64_t high)
{
    if (seat_of(tape))
        acquire(tape->seat, &(struct range){low, high}, 1, CLAIM_EXCLUSIVE);
}

OUTLINE void adcc_claim_all_for_atomics(struct seat *seat)
{
    acquire(seat, &(struct range){0, UINT64_MAX}, 1, CLAIM_ATOMIC);
}

/* This claim is shared with the threads that do the same, and is kept until the next one. */
INLINE void adcc_claim_atomic(const struct tape *tape)
{
    if (seat_of(tape) && __atomic_load_n(&tape->seat->state, __ATOMIC_RELAXED) != CLAIM_ATOMIC)
        adcc_claim_all_for_atomics(tape->seat);
}

/* `work` is the bytes added. `width` is that of its floats, or 0 if it cannot be moved. */
OUTLINE void adcc_claim_note(const struct tape *tape, uint64_t low, uint64_t high, uint64_t work,
                             uint64_t width, uint64_t use)
{
    struct seat *seat = seat_of(tape);
    if (seat)
        seat->streams[seat->stream_count++] =
            (struct stream){{low, high}, work, width, low < high ? use : 0, 0};
}

static bool is_wanted(const struct seat *seat, struct range range)
{
    for (uint32_t i = 0; i < seat->team_size; i++)
        if (i != seat->number && LOAD(seat->team->seats[i]->state) &&
            has_claimed(seat->team->seats[i], range))
            return true;
    return false;
}

static bool deserves_copy(const struct seat *seat, const struct stream *stream)
{
    uint64_t bytes = bytes_of(stream->range);
    if (!stream->width || bytes > SPARSEST * stream->work + SMALL_RANGE)
        return false;
    for (uint32_t i = 0; i < seat->stream_count; i++)
        if (seat->streams[i].use & STREAM_TAKES && overlap(seat->streams[i].range, stream->range))
            return false;
    return bytes <= stream->work / EAGER_REUSE || is_wanted(seat, stream->range);
}

/* A copy is aligned as its original is. */
static void place_copies(struct seat *seat, uint64_t bytes)
{
    if (bytes > seat->copy_bytes) {
        free(seat->copies);
        seat->copy_bytes = bytes + bytes / 2;
        seat->copies = adcc_team_allocate(seat->copy_bytes);
    }
    uint64_t next = (uintptr_t)seat->copies;
    for (struct stream *s = seat->streams; s < seat->streams + seat->stream_count; s++)
        if (s->offset) {
            next += (s->range.low - next) % LINE;
            s->offset = next - s->range.low;
            next += bytes_of(s->range);
        }
}

OUTLINE void adcc_claim_streams(const struct tape *tape)
{
    struct seat *seat = seat_of(tape);
    if (!seat)
        return;
    struct range ranges[MOST_STREAMS];
    uint32_t count = 0;
    uint64_t copied = 0;
    for (struct stream *s = seat->streams; s < seat->streams + seat->stream_count; s++) {
        s->offset = s->use & STREAM_ADDS && deserves_copy(seat, s);
        if (s->offset)
            copied += bytes_of(s->range) + LINE;
        else if (s->use & STREAM_ADDS)
            ranges[count++] = s->range;
    }
    place_copies(seat, copied);
    acquire(seat, ranges, count, CLAIM_EXCLUSIVE);
}

OUTLINE uint64_t adcc_claim_offset(const struct tape *tape, uint64_t stream)
{
    return seat_of(tape) ? tape->seat->streams[stream].offset : 0;
}

/* What lies between the adjoints that were added to may be anything, so zeros are passed over. */
#define MERGE(type)                                                                                \
    static void merge_##type(type *restrict to, type *restrict from, uint64_t count)               \
    {                                                                                              \
        for (uint64_t i = 0; i < count; i++) {                                                     \
            if (from[i] != 0)                                                                      \
                to[i] += from[i];                                                                  \
            from[i] = 0;                                                                           \
        }                                                                                          \
    }

MERGE(float)
MERGE(double)

/* Threads start at different pieces, so that they merge side by side. */
static void merge(struct seat *seat, const struct stream *stream)
{
    uint64_t pieces = (bytes_of(stream->range) + MERGED_PIECE - 1) / MERGED_PIECE;
    for (uint64_t i = 0, first = pieces * seat->number / seat->team_size; i < pieces; i++) {
        struct range piece = {stream->range.low + (first + i) % pieces * MERGED_PIECE,
                              stream->range.high};
        if (bytes_of(piece) > MERGED_PIECE)
            piece.high = piece.low + MERGED_PIECE;
        acquire(seat, &piece, 1, CLAIM_EXCLUSIVE);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): ranges are of addresses */
        void *to = (void *)piece.low, *from = (void *)(piece.low + stream->offset);
        if (stream->width == sizeof(float))
            merge_float(to, from, bytes_of(piece) / sizeof(float));
        else
            merge_double(to, from, bytes_of(piece) / sizeof(double));
    }
}

OUTLINE void adcc_claim_release(const struct tape *tape)
{
    struct seat *seat = seat_of(tape);
    if (!seat)
        return;
    for (uint32_t i = 0; i < seat->stream_count; i++)
        if (seat->streams[i].offset)
            merge(seat, &seat->streams[i]);
    seat->stream_count = 0;
    drop_claim(seat);
}
