/* Sorting and searching with a comparator. Ties come out as glibc leaves them: the sort is stable,
 * and bisection probes the middle, rounded down. */
#include "library.h"

#include <stdlib.h>
#include <string.h>

typedef int plain_comparator(const void *, const void *);
typedef int context_comparator(const void *, const void *, void *);

struct sort {
    char *items;
    size_t count, size;
    plain_comparator *plain; /* exactly one of the two is set */
    context_comparator *with_context;
    void *context;
};

HELPER bool in_order(const struct sort *sort, size_t a, size_t b)
{
    const char *first = sort->items + a * sort->size, *second = sort->items + b * sort->size;
    return (sort->with_context ? sort->with_context(first, second, sort->context)
                               : sort->plain(first, second)) <= 0;
}

/* Merges the two runs of `width` indices that begin at `start`. */
HELPER void merge(const struct sort *sort, const size_t *from, size_t *to, size_t start,
                  size_t width)
{
    size_t middle = sort->count - start > width ? start + width : sort->count;
    size_t end = sort->count - middle > width ? middle + width : sort->count;
    for (size_t out = start, left = start, right = middle; out < end; out++) {
        bool take_left = right == end || (left < middle && in_order(sort, from[left], from[right]));
        to[out] = take_left ? from[left++] : from[right++];
    }
}

/* Only indices move while sorting, so that the derivative sees each element move once. */
HELPER void sort_items(const struct sort *sort)
{
    size_t count = sort->count, size = sort->size;
    if (count < 2 || !size)
        return;
    size_t *indices = malloc(2 * count * sizeof *indices);
    char *copy = malloc(count * size);
    if (!indices || !copy)
        adcc_unsupported("qsort with no memory left for a copy of the array");
    size_t *order = indices, *spare = indices + count;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width)
            merge(sort, order, spare, start, width);
        size_t *merged = spare;
        spare = order;
        order = merged;
    }
    memcpy(copy, sort->items, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy(sort->items + i * size, copy + order[i] * size, size);
    free(copy);
    free(indices);
}

void adcc_lib_qsort(void *items, size_t count, size_t size, plain_comparator *compare)
{
    sort_items(&(struct sort){items, count, size, .plain = compare});
}

void adcc_lib_qsort_r(void *items, size_t count, size_t size, context_comparator *compare,
                      void *context)
{
    if (compare)
        sort_items(&(struct sort){items, count, size, NULL, compare, context});
}

void *adcc_lib_bsearch(const void *key, char *items, size_t count, size_t size,
                       plain_comparator *compare)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare(key, items + middle * size);
        if (!order)
            return items + middle * size;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

void *adcc_lib_lfind(const void *key, char *items, size_t *count, size_t size,
                     plain_comparator *compare)
{
    for (size_t i = 0; i < *count; i++)
        if (!compare(key, items + i * size))
            return items + i * size;
    return NULL;
}

void *adcc_lib_lsearch(const void *key, char *items, size_t *count, size_t size,
                       plain_comparator *compare)
{
    void *found = adcc_lib_lfind(key, items, count, size, compare);
    return found ? found : memcpy(items + (*count)++ * size, key, size);
}
