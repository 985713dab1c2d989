/* The requests of prelude.h for -DVECTOR_REQUESTS and -DSECOND_REQUESTS. */
#ifndef RANDOM_HIGHER_H
#define RANDOM_HIGHER_H

extern int enzyme_const, enzyme_dup, enzyme_out, enzyme_primal_return, enzyme_width;

#define CONSTANTS(from)                                                                            \
    enzyme_const, from c, enzyme_const, from w, enzyme_const, from index, enzyme_const, from n,    \
        enzyme_const, from m
#define SUBJECTS const struct subject subjects[]

#ifdef VECTOR_REQUESTS
struct lanes __enzyme_autodiff(void *, ...);
struct lanes __enzyme_fwddiff(void *, ...);

#define ARRAYS(a)                                                                                  \
    enzyme_width, LANES, enzyme_primal_return, enzyme_dup, a->x, a[0].dx, a[1].dx, a[2].dx,        \
        enzyme_dup, a->y, a[0].dy, a[1].dy, a[2].dy

#define REQUESTS(f, inner, outer)                                                                  \
    static struct lanes f##_gradients(const struct arguments *a)                                   \
    {                                                                                              \
        return __enzyme_autodiff((void *)f, ARRAYS(a), enzyme_out, a->s, CONSTANTS(a->));          \
    }                                                                                              \
    static struct lanes f##_tangents(const struct arguments *a, const double *ds)                  \
    {                                                                                              \
        return __enzyme_fwddiff((void *)f, ARRAYS(a), enzyme_dup, a->s, ds[0], ds[1], ds[2],       \
                                CONSTANTS(a->));                                                   \
    }
#define SUBJECT(f, seed, is_regular, inner, outer)                                                 \
    {seed, is_regular, f, .gradients = f##_gradients, .tangents = f##_tangents}
#else
double __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

/* `inner` and `outer` are 0 for forward mode and 1 for reverse mode. */
#define INNER_0(f, ...) __enzyme_fwddiff(f, __VA_ARGS__, enzyme_dup, s, factor, CONSTANTS())
#define INNER_1(f, ...) (factor * __enzyme_autodiff(f, __VA_ARGS__, enzyme_out, s, CONSTANTS()))
#define OUTER_0(f, ...) __enzyme_fwddiff(f, __VA_ARGS__, enzyme_dup, a->s, b->s, CONSTANTS(a->))
#define OUTER_1(f, ...) __enzyme_autodiff(f, __VA_ARGS__, enzyme_out, a->s, CONSTANTS(a->))

#define REQUESTS(f, inner, outer)                                                                  \
    static double f##_first(double *dx, double *dy, double factor, PARAMETERS)                     \
    {                                                                                              \
        return INNER_##inner((void *)f, enzyme_dup, x, dx, enzyme_dup, y, dy);                     \
    }                                                                                              \
    static double f##_second(const struct arguments *a, double factor, const struct arguments *b)  \
    {                                                                                              \
        return OUTER_##outer((void *)f##_first, enzyme_dup, a->dx, b->dx, enzyme_dup, a->dy,       \
                             b->dy, enzyme_const, factor, enzyme_dup, a->x, b->x, enzyme_dup,      \
                             a->y, b->y);                                                          \
    }
#define SUBJECT(f, seed, is_regular, inner, outer)                                                 \
    {seed, is_regular, f, .second = f##_second, inner, outer}
#endif

#endif
