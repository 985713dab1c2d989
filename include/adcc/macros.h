/* The C half of adcc.h. An argument is a list (kind, value, derivative), and a call maps over its
 * arguments twice: for the compiler to check them against the function, and to make the operands.
 */
#ifndef ADCC_MACROS_H
#define ADCC_MACROS_H

/* A number or pointer that carries derivatives. In a gradient `dx` points to where the adjoints are
 * added; in a tangent it has the type of `x`. */
#define ADCC_ACTIVE(x, dx) (ACTIVE, x, dx)
/* A number or pointer that carries none. */
#define ADCC_CONST(x) (CONST, x, )

/* Calls f and returns its value. A floating-point value is seeded with 1. */
#define ADCC_GRADIENT(f, ...)                                                                      \
    ADCC_ENTRY_(autodiff, f, __VA_ARGS__)((void (*)(void))(f), adcc_typed_, adcc_primal_return_,   \
                                          ADCC_MAP_(ADCC_ADJOINT_, __VA_ARGS__))
/* Calls f and returns the tangent of its value. */
#define ADCC_TANGENT(f, ...)                                                                       \
    ADCC_ENTRY_(fwddiff, f, __VA_ARGS__)((void (*)(void))(f), adcc_typed_,                         \
                                         ADCC_MAP_(ADCC_TANGENT_, __VA_ARGS__))

/* The arrays of a Jacobian or Hessian, with their numbers of elements. */
#define ADCC_INPUT(x, n) (INPUT, x, n)
#define ADCC_OUTPUT(y, m) (OUTPUT, y, m)

/* Runs f, and writes the m by n matrix of the derivatives of its output, row by row. */
#define ADCC_JACOBIAN(matrix, f, ...) ADCC_DRIVER_(jacobian, matrix, f, (matrix), __VA_ARGS__)
/* Writes the n by n matrix of the second derivatives of f's value. */
#define ADCC_HESSIAN(matrix, f, ...) ADCC_DRIVER_(hessian, matrix, f, (matrix), __VA_ARGS__)
/* Writes the product of that matrix with v, without forming it. */
#define ADCC_HVP(product, v, f, ...)                                                               \
    ((void)ADCC_SAME_TARGET_(product, v), ADCC_DRIVER_(hvp, product, f, (product, v), __VA_ARGS__))

void __enzyme_adcc_jacobian(void (*)(void), ...);
void __enzyme_adcc_hessian(void (*)(void), ...);
void __enzyme_adcc_hvp(void (*)(void), ...);

#define ADCC_LIST_(...) __VA_ARGS__
#define ADCC_DRIVER_(entry, result, f, operands, ...)                                              \
    ((void)sizeof((__typeof__((f)(ADCC_MAP_(ADCC_VALUE_, __VA_ARGS__))) *)0),                      \
     __enzyme_adcc_##entry((void (*)(void))(f), sizeof *(result), ADCC_LIST_ operands,             \
                           ADCC_MAP_(ADCC_ARRAY_, __VA_ARGS__)))
#define ADCC_ARRAY_(kind, x, n) ADCC_ARRAY_##kind##_(x, n)
#define ADCC_ARRAY_CONST_(x, n) adcc_const_, ADCC_SCALAR_(x)
#define ADCC_ARRAY_INPUT_(x, n) adcc_input_, (x), (long long)(n)
#define ADCC_ARRAY_OUTPUT_(y, m) adcc_output_, (y), (long long)(m)

#define ADCC_DECLARE_(entry)                                                                       \
    void __enzyme_##entry##_adcc_void(void (*)(void), ...);                                        \
    float __enzyme_##entry##_adcc_float(void (*)(void), ...);                                      \
    double __enzyme_##entry##_adcc_double(void (*)(void), ...);                                    \
    long double __enzyme_##entry##_adcc_long_double(void (*)(void), ...);                          \
    int __enzyme_##entry##_adcc_int(void (*)(void), ...)
ADCC_DECLARE_(autodiff);
ADCC_DECLARE_(fwddiff);

/* clang-format off */
#define ADCC_ENTRY_(entry, f, ...)                                                                 \
    _Generic((__typeof__((f)(ADCC_MAP_(ADCC_VALUE_, __VA_ARGS__))) *)0,                            \
        void *: __enzyme_##entry##_adcc_void,                                                      \
        float *: __enzyme_##entry##_adcc_float,                                                    \
        double *: __enzyme_##entry##_adcc_double,                                                  \
        long double *: __enzyme_##entry##_adcc_long_double,                                        \
        int *: __enzyme_##entry##_adcc_int)

/* A pointer to the type of a number, or to what a pointer points to. */
#define ADCC_AS_POINTER_(x)                                                                        \
    _Generic((x), float: (float *)0, double: (double *)0, long double: (long double *)0,           \
             default: (x))

/* The `!` turns a struct away, which the ABI may split. A wider parameter must get zeros above an
 * unsigned value, which the IR does not tell from a signed one. */
#define ADCC_SCALAR_(x)                                                                            \
    _Generic((x), unsigned: (unsigned long long)_Generic((x), unsigned: (x), default: !(x)),       \
             default: (x))
/* clang-format on */

/* Zero, as an integer constant; an error unless the pointers' targets have one type. */
#define ADCC_SAME_TARGET_(p, q)                                                                    \
    (0 * sizeof(struct {                                                                           \
         _Static_assert(__builtin_types_compatible_p(__typeof__(*(p)), __typeof__(*(q))),          \
                        "a derivative must have the type of its value");                           \
         char unused;                                                                              \
     }))

#define ADCC_VALUE_(kind, x, dx) (x)
#define ADCC_ADJOINT_(kind, x, dx) ADCC_ADJOINT_##kind##_(x, dx)
#define ADCC_ADJOINT_CONST_(x, dx) adcc_const_, ADCC_SCALAR_(x)
#define ADCC_ADJOINT_ACTIVE_(x, dx)                                                                \
    adcc_add_into_, sizeof(*ADCC_AS_POINTER_(x)) + ADCC_SAME_TARGET_(ADCC_AS_POINTER_(x), dx),     \
        (x), (dx)
#define ADCC_TANGENT_(kind, x, dx) ADCC_TANGENT_##kind##_(x, dx)
#define ADCC_TANGENT_CONST_(x, dx) adcc_const_, ADCC_SCALAR_(x)
#define ADCC_TANGENT_ACTIVE_(x, dx)                                                                \
    ((void)ADCC_SAME_TARGET_(ADCC_AS_POINTER_(x), ADCC_AS_POINTER_(dx)), adcc_dup_), (x), (dx)

#define ADCC_MAP_(m, ...)                                                                          \
    ADCC_PICK_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(m,           \
                                                                                      __VA_ARGS__)
#define ADCC_PICK_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) ADCC_MAP_##count##_
#define ADCC_MAP_1_(m, a) m a
#define ADCC_MAP_2_(m, a, ...) m a, ADCC_MAP_1_(m, __VA_ARGS__)
#define ADCC_MAP_3_(m, a, ...) m a, ADCC_MAP_2_(m, __VA_ARGS__)
#define ADCC_MAP_4_(m, a, ...) m a, ADCC_MAP_3_(m, __VA_ARGS__)
#define ADCC_MAP_5_(m, a, ...) m a, ADCC_MAP_4_(m, __VA_ARGS__)
#define ADCC_MAP_6_(m, a, ...) m a, ADCC_MAP_5_(m, __VA_ARGS__)
#define ADCC_MAP_7_(m, a, ...) m a, ADCC_MAP_6_(m, __VA_ARGS__)
#define ADCC_MAP_8_(m, a, ...) m a, ADCC_MAP_7_(m, __VA_ARGS__)
#define ADCC_MAP_9_(m, a, ...) m a, ADCC_MAP_8_(m, __VA_ARGS__)
#define ADCC_MAP_10_(m, a, ...) m a, ADCC_MAP_9_(m, __VA_ARGS__)
#define ADCC_MAP_11_(m, a, ...) m a, ADCC_MAP_10_(m, __VA_ARGS__)
#define ADCC_MAP_12_(m, a, ...) m a, ADCC_MAP_11_(m, __VA_ARGS__)
#define ADCC_MAP_13_(m, a, ...) m a, ADCC_MAP_12_(m, __VA_ARGS__)
#define ADCC_MAP_14_(m, a, ...) m a, ADCC_MAP_13_(m, __VA_ARGS__)
#define ADCC_MAP_15_(m, a, ...) m a, ADCC_MAP_14_(m, __VA_ARGS__)
#define ADCC_MAP_16_(m, a, ...) m a, ADCC_MAP_15_(m, __VA_ARGS__)

#endif
