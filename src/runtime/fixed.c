/* Decides when the derivative of a fixed point has converged: when no element of the state's shadow
 * changes by more than a fraction of the largest that any has been.
 *
 * A contraction forgets its first guess. So if an adjoint stays on an element that the iteration
 * changed, what is being repeated is not the step that changed it. */
#include "fixed.h"
#include "runtime.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Rounding may keep a change this many epsilons wide, for so many passes with no progress. */
enum { NOISE = 1024, PATIENCE = 20 };
enum { LEAST_PASSES = 100000, PASSES_PER_STEP = 100 };
/* An adjoint that loses a smaller part of itself in a pass would outlast the passes. */
#define STILL 1e-6

/* What a region or its shadow held one pass ago. Every pass asks for them in the same order. */
struct copy {
    struct copy *next;
    _Alignas(16) char bytes[];
};

/* What a region held at first and then, from the end of the iteration on, which bits differ. */
struct changes {
    struct changes *next;
    const char *region;
    uint64_t bytes;
    char bits[];
};

struct control {
    double fraction;
    int64_t most, steps, last_steps, passes, stalled;
    double change, size, epsilon, least_change;
    double stuck; /* the largest adjoint that stays on a changed element */
    struct copy *copies, **cursor;
    struct changes *changes;
    bool forward, whole, repeating, fresh;
};

_Static_assert(sizeof(struct control) <= FIXED_CONTROL_BYTES, "adcc reserves too little");

/* `reduction` is that of a squared norm. */
OUTLINE void adcc_fixed_open(struct control *c, double reduction, int64_t most, uint64_t forward,
                             uint64_t whole)
{
    *c = (struct control){.fraction = reduction > 0 ? __builtin_sqrt(reduction) : 0,
                          .most = most,
                          .cursor = &c->copies,
                          .forward = forward,
                          .whole = whole};
}

OUTLINE void adcc_fixed_begin(struct tape *tape, struct control *c, const char *region,
                              uint64_t bytes)
{
    struct changes *changes = adcc_tape_reserve(tape, sizeof *changes + bytes, 8);
    *changes = (struct changes){c->changes, region, bytes};
    memcpy(changes->bits, region, bytes);
    c->changes = changes;
}

static bool has_changed(const struct control *c, const char *region, uint64_t offset,
                        uint64_t width)
{
    static const char same[sizeof(long double)];
    for (const struct changes *changes = c->changes; changes; changes = changes->next)
        if (changes->region == region && offset + width <= changes->bytes)
            return memcmp(changes->bits + offset, same, width) != 0;
    return false;
}

static char *next_copy(struct control *c, uint64_t bytes)
{
    if (!*c->cursor) {
        *c->cursor = calloc(1, sizeof(struct copy) + bytes);
        c->fresh = true;
    }
    struct copy *copy = *c->cursor;
    if (!copy)
        adcc_stop("out of memory for a fixed point");
    c->cursor = &copy->next;
    return copy->bytes;
}

/* Saves a region before each step, and puts it back before each repeat of the last. */
OUTLINE void adcc_fixed_keep(struct control *c, char *region, uint64_t bytes)
{
    char *copy = next_copy(c, bytes);
    memcpy(c->repeating ? region : copy, c->repeating ? copy : region, bytes);
}

static double element(const char *at, uint64_t width)
{
    return width == sizeof(float)    ? *(const float *)at
           : width == sizeof(double) ? *(const double *)at
                                     : (double)*(const long double *)at;
}

/* A NaN, once there, stays. */
static double larger(double x, double y)
{
    return __builtin_fabs(y) > x || y != y ? __builtin_fabs(y) : x;
}

/* The floats are `length` bytes from `offset`, and again after each `period` unless that is 0. */
OUTLINE void adcc_fixed_watch(struct control *c, const char *region, const char *shadow,
                              uint64_t bytes, uint64_t offset, uint64_t length, uint64_t period,
                              uint64_t width)
{
    char *before = next_copy(c, bytes);
    c->epsilon = larger(c->epsilon, width == sizeof(float) ? FLT_EPSILON : DBL_EPSILON);
    for (uint64_t start = offset; start < bytes; start += period ? period : bytes)
        for (uint64_t i = start; i - start < length && i + width <= bytes; i += width) {
            double now = element(shadow + i, width), change = now - element(before + i, width);
            c->change = larger(c->change, change);
            c->size = larger(c->size, now);
            if (__builtin_fabs(change) < STILL * __builtin_fabs(now) &&
                has_changed(c, region, i, width))
                c->stuck = larger(c->stuck, now);
        }
    memcpy(before, shadow, bytes);
}

static void start_pass(struct control *c)
{
    c->cursor = &c->copies;
    c->change = c->stuck = 0;
    c->fresh = false;
}

static bool has_settled(struct control *c)
{
    bool progress = !c->least_change || c->change < c->least_change;
    c->least_change = progress ? c->change : c->least_change;
    c->stalled = progress ? 0 : c->stalled + 1;
    double fraction = c->stalled < PATIENCE ? c->epsilon : NOISE * c->epsilon;
    return !(c->change > larger(fraction, c->fraction) * c->size);
}

/* Ends a pass over the derivative of the last step; true if another is needed. */
OUTLINE uint64_t adcc_fixed_unsettled(struct control *c)
{
    bool done = ++c->passes == c->most || (!c->fresh && has_settled(c));
    if ((c->size > DBL_MAX && !c->fresh && c->change == c->change) ||
        (!c->most && c->passes > LEAST_PASSES + PASSES_PER_STEP * c->steps))
        adcc_stop("the derivative of a fixed point does not converge");
    if (done && !c->fresh && c->stuck > __builtin_sqrt(c->epsilon) * c->size)
        adcc_stop(
            "the last step of a fixed point does not update all that the steps before it did");
    start_pass(c);
    for (struct copy *copy; done && (copy = c->copies); free(copy))
        c->copies = copy->next;
    if (done)
        c->size = c->least_change = (double)(c->passes = c->stalled = 0);
    return !done;
}

INLINE int64_t adcc_fixed_counter(const struct control *c)
{
    return c->steps - (c->repeating ? c->last_steps : 0);
}

/* Ends a step of the forward sweep, given what it returned; true if another is needed. */
OUTLINE uint64_t adcc_fixed_stepped(struct control *c, int64_t made)
{
    if (c->repeating)
        return adcc_fixed_unsettled(c);
    bool goes_on = made > 0;
    c->steps += c->last_steps = goes_on ? made : -made;
    if (c->whole && c->steps == 1)
        adcc_stop("a fixed point whose steps differ has ended after one, which may not update all "
                  "of its state");
    for (struct changes *changes = c->changes; changes && !goes_on; changes = changes->next)
        for (uint64_t i = 0; i < changes->bytes; i++)
            changes->bits[i] = (char)(changes->bits[i] ^ changes->region[i]);
    c->size = 0;
    c->repeating = c->forward && !goes_on;
    start_pass(c);
    return goes_on || c->repeating;
}
