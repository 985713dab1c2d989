/* OP_ZERO, OP_COPY and OP_DRAIN. Each works on the bytes [offset, offset + length) of every period
 * of a range; a period of 0 does not repeat. Inlining folds these to one call or one loop. */
#include "runtime.h"

#include <string.h>

struct pieces {
    uint64_t count, offset, length, period, bytes;
};

static inline INLINE struct pieces split(uint64_t bytes, uint64_t offset, uint64_t length,
                                         uint64_t period)
{
    if (length == period)
        return (struct pieces){bytes >= offset, offset, bytes, 0, bytes};
    uint64_t count = bytes <= offset ? 0 : period ? (bytes - offset + period - 1) / period : 1;
    return (struct pieces){count, offset, length, period, bytes};
}

static inline INLINE uint64_t start_of(struct pieces p, uint64_t i, bool downwards)
{
    return p.offset + (downwards ? p.count - 1 - i : i) * p.period;
}

static inline INLINE uint64_t length_at(struct pieces p, uint64_t start)
{
    return p.length < p.bytes - start ? p.length : p.bytes - start;
}

INLINE void adcc_zero(char *to, uint64_t bytes, uint64_t offset, uint64_t length, uint64_t period)
{
    struct pieces p = split(bytes, offset, length, period);
    for (uint64_t i = 0; i < p.count; i++)
        memset(to + start_of(p, i, false), 0, length_at(p, start_of(p, i, false)));
}

INLINE void adcc_copy(char *to, const char *from, uint64_t bytes, uint64_t offset, uint64_t length,
                      uint64_t period)
{
    struct pieces p = split(bytes, offset, length, period);
    for (uint64_t i = 0; i < p.count; i++) {
        uint64_t start = start_of(p, i, to > from);
        memmove(to + start, from + start, length_at(p, start));
    }
}

/* Two non-zero adjoints can be added only if their type is known. */
OUTLINE void adcc_drain_bytes(char *to, char *from, uint64_t bytes)
{
    for (uint64_t i = 0; i < bytes; i++) {
        uint64_t at = to < from ? bytes - 1 - i : i;
        char moved = to[at];
        to[at] = 0;
        if (moved && from[at])
            adcc_stop("nothing tells the type of bytes that were copied; compile with -g");
        from[at] = (char)(from[at] | moved);
    }
}

#define DRAIN(name, type)                                                                          \
    typedef type __attribute__((aligned(1))) loose_##name;                                         \
    static inline INLINE void drain_apart_##name(loose_##name *restrict to,                        \
                                                 loose_##name *restrict from, uint64_t count)      \
    {                                                                                              \
        for (uint64_t i = 0; i < count; i++) {                                                     \
            from[i] += to[i];                                                                      \
            to[i] = 0;                                                                             \
        }                                                                                          \
    }                                                                                              \
    OUTLINE void adcc_drain_overlap_##name(loose_##name *to, loose_##name *from, uint64_t count)   \
    {                                                                                              \
        for (uint64_t i = 0; i < count; i++) {                                                     \
            uint64_t at = to < from ? count - 1 - i : i;                                           \
            type moved = to[at];                                                                   \
            to[at] = 0;                                                                            \
            from[at] += moved;                                                                     \
        }                                                                                          \
    }                                                                                              \
    static inline INLINE void drain_##name(char *to, char *from, uint64_t bytes, bool apart)       \
    {                                                                                              \
        if (bytes % sizeof(type))                                                                  \
            adcc_stop("a copy takes only part of an active float");                                \
        if (apart || to + bytes <= from || from + bytes <= to)                                     \
            drain_apart_##name((void *)to, (void *)from, bytes / sizeof(type));                    \
        else                                                                                       \
            adcc_drain_overlap_##name((void *)to, (void *)from, bytes / sizeof(type));             \
    }

DRAIN(float, float)
DRAIN(double, double)
DRAIN(long_double, long double)

/* `width` is that of the floats, or 1. */
INLINE void adcc_drain(char *to, char *from, uint64_t bytes, uint64_t offset, uint64_t length,
                       uint64_t period, uint64_t width, uint64_t apart)
{
    struct pieces p = split(bytes, offset, length, period);
    for (uint64_t i = 0; i < p.count; i++) {
        uint64_t start = start_of(p, i, !apart && to < from), size = length_at(p, start);
        if (width == sizeof(float))
            drain_float(to + start, from + start, size, apart);
        else if (width == sizeof(double))
            drain_double(to + start, from + start, size, apart);
        else if (width == sizeof(long double))
            drain_long_double(to + start, from + start, size, apart);
        else
            adcc_drain_bytes(to + start, from + start, size);
    }
}
