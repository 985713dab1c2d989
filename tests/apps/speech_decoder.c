// A speech decoder: the likelihood of a recording under a hidden Markov model, from its means and
// transitions. Hypotheses live in a hash table that grows, and in stretchy buffers with a hidden
// header; the features come from an FFT with bit reversal.
#include "check.h"

#include <complex.h>

void __enzyme_autodiff(void *, ...);

enum { STATES = 4, FRAME = 8, FRAMES = 5, INPUTS = 2 * STATES + 1 };

typedef struct {
    size_t length, capacity;
} header;

#define HEADER(a) ((header *)(a) - 1)
#define LENGTH(a) ((a) ? HEADER(a)->length : 0)
#define PUSH(a, item) ((a) = grow(a, sizeof *(a)), (a)[HEADER(a)->length++] = (item))
#define RELEASE(a) free((a) ? HEADER(a) : NULL)

typedef struct {
    uint32_t history;
    double score;
} hypothesis;

typedef struct {
    hypothesis *slots;
    unsigned mask, used;
} table;

static void *grow(void *array, size_t item)
{
    if (array && HEADER(array)->length < HEADER(array)->capacity)
        return array;
    size_t length = LENGTH(array), capacity = length ? 2 * length : 2;
    header *h = realloc(array ? HEADER(array) : NULL, sizeof *h + capacity * item);
    *h = (header){length, capacity};
    return h + 1;
}

static double log_add(double a, double b)
{
    return a > b ? a + log1p(exp(b - a)) : b + log1p(exp(a - b));
}

static void table_add(table *t, hypothesis h)
{
    if (2 * t->used >= t->mask) {
        table larger = {calloc(2 * (t->mask + 1), sizeof h), 2 * t->mask + 1, 0};
        for (unsigned i = 0; t->slots && i <= t->mask; i++)
            if (t->slots[i].history)
                table_add(&larger, t->slots[i]);
        free(t->slots);
        *t = larger;
    }
    unsigned i = h.history * 2654435761u >> 16 & t->mask;
    while (t->slots[i].history && t->slots[i].history != h.history)
        i = (i + 1) & t->mask;
    if (t->slots[i].history) {
        t->slots[i].score = log_add(t->slots[i].score, h.score);
    } else {
        t->slots[i] = h;
        t->used++;
    }
}

static void fft(double complex *z)
{
    for (unsigned i = 0; i < FRAME; i++) {
        unsigned j = __builtin_bitreverse32(i) >> (32 - __builtin_ctz(FRAME));
        if (i < j) {
            double complex kept = z[i];
            z[i] = z[j];
            z[j] = kept;
        }
    }
    for (int half = 1; half < FRAME; half *= 2)
        for (int start = 0; start < FRAME; start += 2 * half)
            for (int k = 0; k < half; k++) {
                double complex odd = cexp(-I * M_PI * k / half) * z[start + half + k];
                z[start + half + k] = z[start + k] - odd;
                z[start + k] += odd;
            }
}

static int best_first(const void *a, const void *b)
{
    double x = ((const hypothesis *)a)->score, y = ((const hypothesis *)b)->score;
    return (x < y) - (x > y);
}

static int16_t recording[FRAME * FRAMES + 1];

static double likelihood(double *x)
{
    const double *mean = x, *stay = x + STATES, emphasis = x[2 * STATES];
    hypothesis *beam = NULL;
    PUSH(beam, ((hypothesis){0x10, 0}));
    for (const int16_t *s = recording; s < recording + FRAME * FRAMES; s += FRAME) {
        double complex z[FRAME];
        for (int i = 0; i < FRAME; i++)
            z[i] = (s[i + 1] - emphasis * s[i]) / 8192;
        fft(z);
        double feature = log(cabs(z[1]) + cabs(z[3]));
        table next = {NULL, 3, 2};
        for (size_t i = 0; i < LENGTH(beam) && i < 6; i++)
            for (unsigned to = 0, from = beam[i].history & 3; to < STATES; to++) {
                double move = log(to == from ? stay[from] : (1 - stay[from]) / (STATES - 1));
                table_add(&next, (hypothesis){0x10 | from << 2 | to,
                                              beam[i].score + move - pow(feature - mean[to], 2)});
            }
        RELEASE(beam);
        beam = NULL;
        for (unsigned i = 0; i <= next.mask; i++)
            if (next.slots[i].history)
                PUSH(beam, next.slots[i]);
        free(next.slots);
        qsort(beam, LENGTH(beam), sizeof *beam, best_first);
    }
    double total = beam[0].score;
    for (size_t i = 1; i < LENGTH(beam); i++)
        total = log_add(total, beam[i].score);
    RELEASE(beam);
    return total;
}

int main(void)
{
    for (int i = 0; i <= FRAME * FRAMES; i++)
        recording[i] = 9000 * sin(0.05 * i * i);
    double x[INPUTS] = {0.2, 0.9, 1.5, 2.1, 0.5, 0.62, 0.71, 0.43, 0.9}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)likelihood, enzyme_dup, x, dx);
    check_gradient(likelihood, x, dx, INPUTS);
    return 0;
}
