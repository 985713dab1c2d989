// The table of kinks and ties in adcc-derivatives(7), in both modes.
// LEVELS: O0 O2
#include "check.h"

struct pair {
    double x, y;
};

struct pair __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

#define KINKS(X)                                                                                   \
    X(absolute, fabs(x), 0, 0, 1, 0)                                                               \
    X(larger, fmax(x, y), 2, 2, 1, 0)                                                              \
    X(smaller, fmin(x, y), 2, 2, 1, 0)                                                             \
    X(not_a_number, fmax(x, y), NAN, 2, 0, 1)                                                      \
    X(branch, x > y ? x : y, 2, 2, 0, 1)                                                           \
    X(excess, fdim(x, y), 2, 2, 0, 0)                                                              \
    X(sign, copysign(x, y), 0, -1, -1, 0)                                                          \
    X(step, floor(x) + y, 2, 0, 0, 1)                                                              \
    X(wrapped, fmod(x, y), 4, 2, 1, -2)                                                            \
    X(root, sqrt(x) + cbrt(y), 0, 0, 0, 0)                                                         \
    X(length, hypot(x, y), 0, 0, 0, 0)                                                             \
    X(angle, atan2(x, y), 0, 0, 0, 0)                                                              \
    X(power, pow(x, y), 0, 2, 0, 0)                                                                \
    X(first_power, pow(x, y), 0, 1, 1, 0)                                                          \
    X(zeroth_power, pow(x, y), 0, 0, 0, 0)                                                         \
    X(unused, x > 0 ? y * log(x) : y, -1, 3, 0, 1)                                                 \
    X(saturated, y / (1 + exp(x)), 800, 3, 0, 0)

#define DEFINE(name, formula, ...)                                                                 \
    static double name(double x, double y)                                                         \
    {                                                                                              \
        (void)y;                                                                                   \
        return formula;                                                                            \
    }
KINKS(DEFINE)

#define CHECK(name, formula, at_x, at_y, by_x, by_y)                                               \
    x = at_x;                                                                                      \
    y = at_y;                                                                                      \
    found = __enzyme_autodiff((void *)(name), x, y);                                               \
    check_close(#name ": reverse, by x", found.x, by_x, 0);                                        \
    check_close(#name ": reverse, by y", found.y, by_y, 0);                                        \
    check_close(#name ": forward, by x", __enzyme_fwddiff((void *)(name), x, 1.0, y, 0.0), by_x,   \
                0);                                                                                \
    check_close(#name ": forward, by y", __enzyme_fwddiff((void *)(name), x, 0.0, y, 1.0), by_y, 0);

int main(void)
{
    volatile double x, y;
    struct pair found;
    KINKS(CHECK)
    return 0;
}
