// Addresses that are mixed, masked and swapped as integers, and floats and addresses in atomics.
#include "both_modes.h"

#include <stdatomic.h>

enum { N = 4 };
static volatile int count = N;

struct node {
    double value;
    uintptr_t link;
};

// The nodes differ in size, so that their shadows are not all as far away.
static double xor_list(double *x)
{
    struct node *last = NULL, *after = NULL;
    for (int i = 0; i < count; i++) {
        struct node *node = malloc(sizeof *node + 40 * i * i);
        *node = (struct node){x[i] * x[0], (uintptr_t)last};
        if (last)
            last->link ^= (uintptr_t)node;
        last = node;
    }
    double sum = 0;
    while (last) {
        struct node *before = (struct node *)(last->link ^ (uintptr_t)after);
        sum = sum / 2 + sin(last->value);
        after = last;
        last = before;
    }
    return sum;
}

static double chosen_by_mask(double *x)
{
    double product = x[0] * x[1];
    volatile uintptr_t mask = -(uintptr_t)(count > N);
    return sin(*(double *)(((uintptr_t)x & mask) | ((uintptr_t)&product & ~mask)));
}

static double page_header(double *x)
{
    double *page = aligned_alloc(256, 256);
    page[0] = x[0] * x[1];
    page[count] = x[2];
    volatile uintptr_t item = (uintptr_t)&page[count];
    double result = page[count] * sin(*(double *)(item & ~(uintptr_t)255));
    free(page);
    return result;
}

static double atomics(double *x)
{
    static _Atomic uintptr_t cursor;
    static _Atomic double total;
    cursor = (uintptr_t)x;
    total = 1;
    double sum = 0;
    for (int i = 0; i < count; i++) {
        atomic_fetch_xor(&cursor, 1);
        double item = *(double *)(atomic_fetch_add(&cursor, sizeof *x) & ~(uintptr_t)1), old = 0;
        while (!atomic_compare_exchange_weak(&total, &old, old * item))
            ;
        sum += atomic_exchange(&total, sin(old) + item) * (total += item);
    }
    return sum;
}

int main(void)
{
    double x[N] = {0.7, 1.3, 0.45, 1.1};
    CHECK_BOTH_MODES(xor_list, x, N);
    CHECK_BOTH_MODES(chosen_by_mask, x, N);
    CHECK_BOTH_MODES(page_header, x, N);
    CHECK_BOTH_MODES(atomics, x, N);
    return 0;
}
