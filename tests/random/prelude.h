/* Included by every generated file. Compiled as C, the file holds the programs over doubles and
 * their requests (none with -DNO_REQUESTS); compiled as C++, the same programs over dual numbers.
 */
#ifndef RANDOM_PRELUDE_H
#define RANDOM_PRELUDE_H

#include "subject.h"

#ifdef __cplusplus
#include "dual.h"

/* The C++ library's headers would take longer to compile than the programs. */
#define malloc __builtin_malloc
#define calloc __builtin_calloc
#define free __builtin_free
#define memcpy __builtin_memcpy
#define memmove __builtin_memmove
#define memset __builtin_memset

typedef Dual real;
typedef struct {
    unsigned long words[4];
} bits;

static inline real larger(real a, real b)
{
    return fmax(a, b);
}
#else
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef double real;
typedef uint64_t bits;

static inline real larger(real a, real b)
{
    return a > b ? a : b;
}
#endif

#define PARAMETERS PARAMETERS_OF(real)
#define NOINLINE __attribute__((noinline))

struct record {
    int id;
    real weight;
    char flag;
    real pair[2];
};

struct tagged {
    int is_real;
    union {
        real value;
        long count;
    };
};

static inline real square(real a)
{
    return a * a;
}

static inline void swap(real *a, real *b)
{
    real old = *a;
    *a = *b;
    *b = old;
}

static inline void move_as_integer(real *to, const real *from)
{
    bits raw;
    memcpy(&raw, from, sizeof raw);
    memcpy(to, &raw, sizeof raw);
}

static inline real through_union(real value)
{
    union {
        real value;
        bits raw;
    } from, to;
    from.value = value;
    to.raw = from.raw;
    return to.value;
}

static inline struct record scaled(struct record record, real factor)
{
    record.id = (record.id + 1) % 5;
    record.pair[0] = record.weight * factor;
    record.pair[1] = factor;
    return record;
}

static inline void set_real(struct tagged *cell, real value)
{
    cell->is_real = 1;
    cell->value = value;
}

static inline void set_count(struct tagged *cell, long count)
{
    cell->is_real = 0;
    cell->count = count;
}

static inline real as_real(const struct tagged *cell)
{
    return cell->is_real ? cell->value : 0.05 * cell->count;
}

#if defined(__cplusplus)
#define REQUESTS(f, inner, outer)
#define SUBJECTS Oracle *oracles[]
#define SUBJECT(f, seed, is_regular, inner, outer) f
#elif defined(NO_REQUESTS)
#define REQUESTS(f, inner, outer)
#define SUBJECTS const struct subject subjects[]
#define SUBJECT(f, seed, is_regular, inner, outer) {seed, is_regular, f}
#elif defined(VECTOR_REQUESTS) || defined(SECOND_REQUESTS)
#include "higher.h"
#else
extern int enzyme_const, enzyme_dup, enzyme_out, enzyme_primal_return;
struct outcome __enzyme_autodiff(void *, ...);
double __enzyme_autodiff_bare(void *, ...);
struct outcome __enzyme_fwddiff(void *, ...);
struct augmented __enzyme_augmentfwd(void *, ...);
double __enzyme_reverse(void *, ...);

/* The variable arguments are those that stand for s. */
#define OPERANDS(a, ...)                                                                           \
    enzyme_dup, a->x, a->dx, enzyme_dup, a->y, a->dy, __VA_ARGS__, enzyme_const, a->c,             \
        enzyme_const, a->w, enzyme_const, a->index, enzyme_const, a->n, enzyme_const, a->m

#define REQUESTS(f, inner, outer)                                                                  \
    static struct outcome f##_run_gradient(const struct arguments *a)                              \
    {                                                                                              \
        return __enzyme_autodiff((void *)f, enzyme_primal_return, OPERANDS(a, enzyme_out, a->s));  \
    }                                                                                              \
    static struct outcome f##_run_bare_gradient(const struct arguments *a)                         \
    {                                                                                              \
        return (struct outcome){0,                                                                 \
                                __enzyme_autodiff_bare((void *)f, OPERANDS(a, enzyme_out, a->s))}; \
    }                                                                                              \
    static struct outcome f##_run_tangent(const struct arguments *a, double ds)                    \
    {                                                                                              \
        return __enzyme_fwddiff((void *)f, enzyme_primal_return,                                   \
                                OPERANDS(a, enzyme_dup, a->s, ds));                                \
    }                                                                                              \
    static struct augmented f##_run_augmented(const struct arguments *a)                           \
    {                                                                                              \
        return __enzyme_augmentfwd((void *)f, OPERANDS(a, enzyme_out, a->s));                      \
    }                                                                                              \
    static double f##_run_reverse(const struct arguments *a, double seed, void *tape)              \
    {                                                                                              \
        for (int i = 0; i < SCRATCH; i++)                                                          \
            f##_global[i] = 77;                                                                    \
        return __enzyme_reverse((void *)f, OPERANDS(a, enzyme_out, a->s), seed, tape);             \
    }
#define SUBJECTS const struct subject subjects[]
#define SUBJECT(f, seed, is_regular, inner, outer)                                                 \
    {seed,                                                                                         \
     is_regular,                                                                                   \
     f,                                                                                            \
     f##_run_gradient,                                                                             \
     f##_run_tangent,                                                                              \
     f##_run_augmented,                                                                            \
     f##_run_reverse,                                                                              \
     .bare_gradient = f##_run_bare_gradient}
#endif

#endif
