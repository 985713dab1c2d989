/* Memory that belongs to a phase and is released in one call, and arrays that grow inside it. */
#ifndef ADCC_SUPPORT_ARENA_H
#define ADCC_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero-initialise to start. */
struct arena {
    struct arena_block *blocks;
    char *next, *end;
};

/* Zeroed memory. Exits if there is none left. */
void *arena_alloc(struct arena *arena, size_t bytes);
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments);
void arena_release(struct arena *arena);

#define NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_alloc(arena, (size_t)(count) * sizeof(type)))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* A growable array. Zero-initialise to start. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *at;                                                                                  \
        unsigned count, capacity;                                                                  \
    }

void *arena_grow(struct arena *arena, void *items, unsigned count, unsigned *capacity, size_t size);

/* The item is evaluated first, so it may read the array or push onto it. */
#define PUSH(arena, vec, ...)                                                                      \
    do {                                                                                           \
        __typeof__(*(vec).at) pushed_ = __VA_ARGS__;                                               \
        if ((vec).count == (vec).capacity)                                                         \
            (vec).at = (__typeof__((vec).at))arena_grow(arena, (void *)(vec).at, (vec).count,      \
                                                        &(vec).capacity, sizeof pushed_);          \
        (vec).at[(vec).count++] = pushed_;                                                         \
    } while (0)
#define POP(vec) ((vec).at[--(vec).count])
#define LAST(vec) ((vec).at[(vec).count - 1])
/* Visits the indices of an array, those pushed meanwhile included. */
#define EACH(index, vec) for (unsigned index = 0; index < (vec).count; index++)

#endif
