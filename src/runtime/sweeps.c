/* Seeds the sweeps of a Jacobian, and gathers what they give into a row-major matrix. Each sweep
 * starts from the same input and output, whatever the function does to them. If the directions do
 * not fill the widest sweeps, those left over come first, in the narrowest sweep that holds them.
 */
#include "sweeps.h"

#include "runtime.h"

#include <string.h>

/* The primal's share of a sweep costs about as much as PRIMAL_LANES lanes, and a reverse sweep as
 * much as REVERSE_COST forward ones. */
enum { PRIMAL_LANES = 12, REVERSE_COST = 2, LINE = 64, TILE = 8 };

struct tape *adcc_tape_open(void);
void adcc_tape_close(struct tape *tape);
void *adcc_tape_allocate(struct tape *tape, uint64_t bytes, uint64_t align);

INLINE uint64_t adcc_sweeps_cost(uint64_t directions, uint64_t lanes, uint64_t reverse)
{
    uint64_t sweeps = (directions + lanes - 1) / lanes;
    return (sweeps * PRIMAL_LANES + (directions + TILE - 1) / TILE * TILE) *
           (reverse ? REVERSE_COST : 1);
}

/* With no `y` the output is a workspace; with a `direction` there is one sweep, along that. */
INLINE void adcc_sweeps_start(struct sweeps *s, uint64_t size, const char *x, uint64_t n, char *y,
                              uint64_t m, const char *direction, char *result, uint64_t lanes)
{
    if (n > INT32_MAX * UINT64_C(64) || m > INT32_MAX * UINT64_C(64))
        adcc_stop("the length of an array in a Jacobian or Hessian is negative or too large");
    struct tape *tape = adcc_tape_open();
    char *copy = adcc_tape_allocate(tape, n * size, LINE);
    char *spare = adcc_tape_allocate(tape, m * size, LINE);
    if (y)
        memcpy(spare, y, m * size);
    s->input =
        (struct swept){copy, adcc_tape_allocate(tape, n * size * lanes, LINE), x, n, n * size};
    s->output = (struct swept){y ? y : spare, adcc_tape_allocate(tape, m * size * lanes, LINE),
                               y ? spare : NULL, m, m * size};
    s->direction = direction;
    s->result = result;
    s->tape = tape;
    s->seeded = s->running = 0;
}

/* In elements, from one element of an array to the next and from one lane to the next. */
struct steps {
    uint64_t element, lane;
};

static inline INLINE struct steps steps_of(const struct swept *array, uint64_t lanes,
                                           bool interleaved)
{
    return interleaved ? (struct steps){lanes, 1} : (struct steps){1, array->length};
}

/* Moves one lane of one element to the result. */
static inline INLINE void take(char *to, char *from, uint64_t size)
{
    memcpy(to, from, size);
    memset(from, 0, size);
}

/* A row may be given all the lanes: those that are not in use fall on what is written later. */
static inline INLINE void gather_columns(char *restrict to, uint64_t columns, char *restrict from,
                                         struct steps got, uint64_t length, uint64_t lanes,
                                         uint64_t used, uint64_t size)
{
    uint64_t i = 0, spare_rows = used == lanes ? 0 : (lanes - 1) / columns;
    /* Left to itself, LLVM vectorises across the rows, with scatters. */
#pragma clang loop vectorize(disable)
    for (; got.lane == 1 && i + spare_rows < length; i++)
        take(to + i * columns * size, from + i * got.element * size, lanes * size);
    for (; i < length; i++)
#pragma clang loop vectorize(disable) unroll(disable)
        for (uint64_t lane = 0; lane < used; lane++)
            take(to + (i * columns + lane) * size,
                 from + (i * got.element + lane * got.lane) * size, size);
}

/* Three rounds of zipping each row with the one that is half a tile away transpose it. */
#define TRANSPOSE(name, type)                                                                      \
    static inline INLINE void name(char *to, uint64_t row_bytes, char *from, uint64_t used)        \
    {                                                                                              \
        type __attribute__((vector_size(TILE * sizeof(type)))) rows[2][TILE];                      \
        _Pragma("unroll") for (int i = 0; i < TILE; i++)                                           \
            take((char *)&rows[0][i], from + i * sizeof rows[0][i], sizeof rows[0][i]);            \
        _Pragma("unroll") for (int i = 0; i < 3 * TILE / 2; i++)                                   \
        {                                                                                          \
            int side = i / (TILE / 2) % 2, k = i % (TILE / 2);                                     \
            __auto_type x = rows[side][k];                                                         \
            __auto_type y = rows[side][k + TILE / 2];                                              \
            rows[!side][2 * k] = __builtin_shufflevector(x, y, 0, 8, 1, 9, 2, 10, 3, 11);          \
            rows[!side][2 * k + 1] = __builtin_shufflevector(x, y, 4, 12, 5, 13, 6, 14, 7, 15);    \
        }                                                                                          \
        _Pragma("unroll") for (uint64_t i = 0; i < TILE; i++) if (i < used)                        \
            memcpy(to + i * row_bytes, &rows[1][i], sizeof rows[1][i]);                            \
    }

TRANSPOSE(transpose_floats, float)
TRANSPOSE(transpose_doubles, double)

static inline INLINE void gather_rows(char *restrict to, char *restrict from, struct steps got,
                                      uint64_t length, uint64_t used, uint64_t size)
{
    uint64_t i = 0;
    for (; got.element == TILE && i + TILE <= length; i += TILE)
        if (size == sizeof(float))
            transpose_floats(to + i * size, length * size, from + i * TILE * size, used);
        else
            transpose_doubles(to + i * size, length * size, from + i * TILE * size, used);
#pragma clang loop vectorize(disable)
    for (; i < length; i++)
#pragma clang loop vectorize(disable) unroll(disable)
        for (uint64_t lane = 0; lane < used; lane++)
            take(to + (lane * length + i) * size, from + (i * got.element + lane * got.lane) * size,
                 size);
}

static inline INLINE void restore(const struct swept *array)
{
    if (array->initial)
        memcpy(array->primal, array->initial, array->bytes);
    else
        memset(array->primal, 0, array->bytes);
}

static inline INLINE void seed(char *shadow, uint64_t index, uint64_t size)
{
    if (size == sizeof(float))
        ((float *)shadow)[index] = 1;
    else
        ((double *)shadow)[index] = 1;
}

/* Reads the last sweep and seeds the next; false if there is none of this width. Reading a sweep
 * that uses all its lanes clears them for the next. */
INLINE bool adcc_sweeps_next(struct sweeps *s, uint64_t reverse, uint64_t lanes, uint64_t widest,
                             uint64_t size, uint64_t input_interleaved, uint64_t output_interleaved)
{
    const struct swept *from = reverse ? &s->output : &s->input,
                       *to = reverse ? &s->input : &s->output;
    struct steps seeds = steps_of(from, lanes, reverse ? output_interleaved : input_interleaved);
    struct steps got = steps_of(to, lanes, reverse ? input_interleaved : output_interleaved);
    uint64_t directions = s->direction ? 1 : from->length, first = s->seeded - s->running;
    if (s->running && directions && reverse)
        gather_rows(s->result + first * to->bytes, to->shadow, got, to->length, s->running, size);
    else if (s->running && directions)
        gather_columns(s->result + first * size, directions, to->shadow, got, to->length, lanes,
                       s->running, size);
    bool cleared = s->running == lanes;
    /* Even an empty matrix has one sweep, for the values. */
    uint64_t left = directions + !directions - s->seeded, used = left ? (left - 1) % widest + 1 : 0;
    s->running = 0;
    if (!used || used > lanes)
        return false;
    restore(from);
    restore(to);
    if (!cleared)
        memset(to->shadow, 0, to->bytes * lanes);
    if (s->direction)
        memcpy(from->shadow, s->direction, from->bytes);
    else
        memset(from->shadow, 0, from->bytes * lanes);
    for (uint64_t lane = 0; !s->direction && directions && lane < used; lane++)
        seed(from->shadow, (s->seeded + lane) * seeds.element + lane * seeds.lane, size);
    s->seeded += s->running = used;
    return true;
}

INLINE void adcc_sweeps_end(const struct sweeps *s)
{
    adcc_tape_close(s->tape);
}
