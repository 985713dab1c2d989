/* Inactive functions and custom rules, for both halves of adcc.h. */
#ifndef ADCC_RULES_H
#define ADCC_RULES_H

/* Before the definition of a function that has a rule. Even without inlining, an optimiser may use
 * what it sees in a body to bypass the calls. adcc lets the function be optimised afterwards. */
#define ADCC_CUSTOM __attribute__((noinline, optnone, annotate("adcc_custom")))
/* Before a function through which no derivative passes. */
#define ADCC_INACTIVE ADCC_CUSTOM __attribute__((annotate("enzyme_inactive")))

/* `slope` is the derivative of g, which takes one floating-point number and returns another. */
#define ADCC_DERIVATIVE(g, slope) ADCC_DERIVATIVE_(g, slope, ADCC_FRESH_(adcc_rule_))
#define ADCC_TANGENT_RULE(g, forward)                                                              \
    ADCC_REGISTER_(derivative) = {(void (*)(void))(g), (void (*)(void))(forward)}
#define ADCC_GRADIENT_RULE(g, augmented, reverse)                                                  \
    ADCC_REGISTER_(gradient) = {(void (*)(void))(g), (void (*)(void))(augmented),                  \
                                (void (*)(void))(reverse)}

#define ADCC_PASTE_(a, b) a##b
#define ADCC_JOIN_(a, b) ADCC_PASTE_(a, b)
#define ADCC_FRESH_(stem) ADCC_JOIN_(stem, __COUNTER__)
#define ADCC_REGISTER_(kind)                                                                       \
    __attribute__((used)) static void (*const ADCC_FRESH_(__enzyme_register_##kind##_adcc_)[])(void)

#define ADCC_DERIVATIVE_(g, slope, id) ADCC_DEFINE_RULES_(g, slope, id)
#define ADCC_DEFINE_RULES_(g, slope, id)                                                           \
    typedef __typeof__((g)(0)) id##_real;                                                          \
    struct id##_dual {                                                                             \
        id##_real value, tangent;                                                                  \
    };                                                                                             \
    static id##_real (*const id##_slope)(id##_real) = (slope);                                     \
    static struct id##_dual id##_forward(id##_real x, id##_real dx)                                \
    {                                                                                              \
        struct id##_dual dual = {(g)(x), dx * id##_slope(x)};                                      \
        return dual;                                                                               \
    }                                                                                              \
    static id##_real id##_augmented(id##_real x)                                                   \
    {                                                                                              \
        return (g)(x);                                                                             \
    }                                                                                              \
    static id##_real id##_reverse(id##_real x, id##_real seed)                                     \
    {                                                                                              \
        return seed * id##_slope(x);                                                               \
    }                                                                                              \
    ADCC_TANGENT_RULE(g, id##_forward);                                                            \
    ADCC_GRADIENT_RULE(g, id##_augmented, id##_reverse)

#endif
