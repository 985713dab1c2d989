// The allocators and copying functions that are called by name, and their fortified forms.
// FLAGS: -fno-builtin
#define _GNU_SOURCE
#include "cases.h"

#include <strings.h>

void *__memcpy_chk(void *, const void *, size_t, size_t);
void *__mempcpy_chk(void *, const void *, size_t, size_t);
void *__memmove_chk(void *, const void *, size_t, size_t);
void *__memset_chk(void *, int, size_t, size_t);

CASE(grown_and_shrunk)
{
    double *values = NULL;
    int n = count;
    for (int i = 0; i < 5 * n; i++) {
        values = reallocarray(values, i + 1, sizeof *values);
        values[i] = i ? values[i / 2] * 0.5 + x[i % n] : x[0];
    }
    double sum = weigh(values, 5 * n);
    values = realloc(values, 3 * sizeof *values);
    sum *= weigh(values, 3);
    if (reallocarray(values, SIZE_MAX / n, 2 * n))
        abort();
    free(values);
    return sum;
}

CASE(aligned)
{
    void *block;
    if (!posix_memalign(&block, count + 8, 8) || posix_memalign(&block, 256, N * sizeof *x))
        abort();
    memcpy(block, x, count * sizeof *x);
    double sum = weigh(block, N) + (double)((uintptr_t)block % 256);
    free(block);
    return sum;
}

CASE(copies)
{
    double kept[2 * N];
    size_t size = count * sizeof *x;
    memcpy(mempcpy(kept, x, size), x, size);
    memmove(kept + 3, kept, size);
    bcopy(kept + 9, kept + 8, size / 2);
    bzero(kept + 1, size / 8);
    memset(kept + 20, 0, size / 4);
    return weigh(kept, 2 * N);
}

CASE(fortified_copies)
{
    double kept[2 * N];
    size_t size = count * sizeof *x;
    __memcpy_chk(__mempcpy_chk(kept, x, size, 2 * size), x, size, size);
    __memmove_chk(kept + 3, kept, size, size + 8);
    __memset_chk(kept + 20, 0, size / 4, size);
    return weigh(kept, 2 * N);
}
