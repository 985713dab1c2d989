/* Copies of the rows that a nest reads, each made the first time that it is read. They are found
 * again by address, in a hash table on the tape. */
#include "runtime.h"

#include <string.h>

enum { FIRST_CAPACITY = 16, GROWTH = 4, LINE = 64 };

struct row {
    const char *from;
    char *copy;
    uint64_t bytes;
};

struct rows {
    uint64_t count, capacity;
    struct row at[];
};

static struct row *row_of(struct rows *rows, const char *from)
{
    uint64_t i = (uintptr_t)from * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    while (rows->at[i &= rows->capacity - 1].from && rows->at[i].from != from)
        i++;
    return &rows->at[i];
}

static struct rows *grown(struct tape *tape, const struct rows *old)
{
    uint64_t capacity = old ? GROWTH * old->capacity : FIRST_CAPACITY;
    uint64_t bytes = sizeof *old + capacity * sizeof *old->at;
    struct rows *rows = memset(adcc_tape_reserve(tape, bytes, _Alignof(struct rows)), 0, bytes);
    *rows = (struct rows){old ? old->count : 0, capacity};
    for (uint64_t i = 0; old && i < old->capacity; i++)
        if (old->at[i].from)
            *row_of(rows, old->at[i].from) = old->at[i];
    return rows;
}

/* The bytes must not have changed since `*rows` was NULL. */
OUTLINE char *adcc_row_copy(struct tape *tape, struct rows **rows, const char *from, uint64_t bytes)
{
    if (!*rows || 2 * (*rows)->count >= (*rows)->capacity)
        *rows = grown(tape, *rows);
    struct row *row = row_of(*rows, from);
    (*rows)->count += !row->from;
    if (row->bytes < bytes)
        *row = (struct row){from, memcpy(adcc_tape_reserve(tape, bytes, LINE), from, bytes), bytes};
    return row->copy;
}
