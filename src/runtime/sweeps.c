/* Seeds the sweeps of a Jacobian, and gathers what they give into a row-major matrix. Each sweep
 * starts from the same input and output, whatever the function does to them. */
#include "sweeps.h"

#include "runtime.h"

#include <string.h>

/* The primal's share of a sweep costs about as much as PRIMAL_LANES lanes, and a reverse sweep as
 * much as REVERSE_COST forward ones. */
enum { PRIMAL_LANES = 12, REVERSE_COST = 2, LINE = 64, BLOCK = 256 };

struct tape *adcc_tape_open(void);
void adcc_tape_close(struct tape *tape);
void *adcc_tape_allocate(struct tape *tape, uint64_t bytes, uint64_t align);

INLINE uint64_t adcc_sweeps_cost(uint64_t directions, uint64_t lanes, uint64_t reverse)
{
    return (directions + lanes - 1) / lanes * (PRIMAL_LANES + lanes) * (reverse ? REVERSE_COST : 1);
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
    s->size = size;
    s->seeded = 0;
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

static inline INLINE void move(char *to, uint64_t i, const char *from, uint64_t j, uint64_t size)
{
    if (size == sizeof(float))
        ((float *)to)[i] = ((const float *)from)[j];
    else
        ((double *)to)[i] = ((const double *)from)[j];
}

static inline INLINE void gather_columns(char *restrict to, uint64_t columns,
                                         const char *restrict from, struct steps got,
                                         uint64_t length, uint64_t lanes, uint64_t size)
{
    /* Left to itself, LLVM vectorises across the rows, with scatters. */
#pragma clang loop vectorize(disable)
    for (uint64_t i = 0; i < length; i++)
        for (uint64_t lane = 0; lane < lanes; lane++)
            move(to, i * columns + lane, from, i * got.element + lane * got.lane, size);
}

/* A block at a time, which stays in the cache while each row takes its lane. */
static inline INLINE void gather_rows(char *restrict to, const char *restrict from,
                                      struct steps got, uint64_t length, uint64_t lanes,
                                      uint64_t size)
{
    for (uint64_t first = 0; first < length; first += BLOCK) {
        uint64_t end = length - first < BLOCK ? length : first + BLOCK;
        for (uint64_t lane = 0; lane < lanes; lane++)
#pragma clang loop vectorize(disable)
            for (uint64_t i = first; i < end; i++)
                move(to, lane * length + i, from, i * got.element + lane * got.lane, size);
    }
}

static inline INLINE void reset(const struct swept *array, uint64_t lanes)
{
    if (array->initial)
        memcpy(array->primal, array->initial, array->bytes);
    else
        memset(array->primal, 0, array->bytes);
    memset(array->shadow, 0, array->bytes * lanes);
}

static inline INLINE void seed(char *shadow, uint64_t index, uint64_t size)
{
    if (size == sizeof(float))
        ((float *)shadow)[index] = 1;
    else
        ((double *)shadow)[index] = 1;
}

/* Reads the last sweep and seeds the next; false if there is none. */
INLINE bool adcc_sweeps_next(struct sweeps *s, uint64_t reverse, uint64_t lanes,
                             uint64_t input_interleaved, uint64_t output_interleaved)
{
    const struct swept *from = reverse ? &s->output : &s->input,
                       *to = reverse ? &s->input : &s->output;
    struct steps seeds = steps_of(from, lanes, reverse ? output_interleaved : input_interleaved);
    struct steps got = steps_of(to, lanes, reverse ? input_interleaved : output_interleaved);
    uint64_t directions = s->direction ? 1 : from->length, first = s->seeded - lanes;
    uint64_t used = s->seeded <= directions ? lanes : directions - first;
    if (s->seeded && reverse)
        gather_rows(s->result + first * to->bytes, to->shadow, got, to->length, used, s->size);
    else if (s->seeded && used == lanes) /* a constant */
        gather_columns(s->result + first * s->size, directions, to->shadow, got, to->length, lanes,
                       s->size);
    else if (s->seeded)
        gather_columns(s->result + first * s->size, directions, to->shadow, got, to->length, used,
                       s->size);
    if (s->seeded && s->seeded >= directions) {
        adcc_tape_close(s->tape);
        return false;
    }
    reset(from, lanes);
    reset(to, lanes);
    if (s->direction)
        memcpy(from->shadow, s->direction, from->bytes);
    for (uint64_t lane = 0; !s->direction && lane < lanes && s->seeded + lane < directions; lane++)
        seed(from->shadow, (s->seeded + lane) * seeds.element + lane * seeds.lane, s->size);
    s->seeded += lanes;
    return true;
}
