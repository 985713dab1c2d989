/* Finds the floats that code out of sight has changed, by comparing memory with a copy. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_PAGE = 4096 };

/* How many bytes can be read at an address that may be null, or just past its block. */
OUTLINE uint64_t adcc_changes_readable(const char *address, uint64_t bytes)
{
    uint64_t room = -(uintptr_t)address % SMALLEST_PAGE;
    return bytes < room ? bytes : room;
}

OUTLINE char *adcc_changes_begin(const char *address, uint64_t bytes)
{
    char *before = bytes ? malloc(bytes) : NULL;
    if (bytes && !before)
        adcc_stop("out of memory for the argument of an inactive function");
    return bytes ? memcpy(before, address, bytes) : NULL;
}

/* The offset of the first float from `from` on that differs, or `bytes`. The floats are `length`
 * bytes from `offset`, and again after each `period` unless that is 0. */
OUTLINE uint64_t adcc_changes_next(const char *address, const char *before, uint64_t bytes,
                                   uint64_t from, uint64_t offset, uint64_t length, uint64_t period,
                                   uint64_t width)
{
    if (from >= bytes || memcmp(address + from, before + from, bytes - from) == 0)
        return bytes;
    uint64_t start = period && from > offset ? from - (from - offset) % period : offset;
    for (; start < bytes; start += period ? period : bytes)
        for (uint64_t i = from > start ? from : start; i - start < length && i + width <= bytes;
             i += width)
            if (memcmp(address + i, before + i, width) != 0)
                return i;
    return bytes;
}

OUTLINE void adcc_changes_end(char *before)
{
    free(before);
}
