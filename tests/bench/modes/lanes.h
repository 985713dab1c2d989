/* The kernel that KERNEL names, in eight lanes. The driver's shadow is the last of them. */
#include "bench.h"

#include <stdlib.h>

enum { LANES = 8 };
extern int enzyme_width;
static double *spare[LANES - 1];

#define WIDE(x, dx)                                                                                \
    enzyme_width, LANES, enzyme_dup, x, spare[0], spare[1], spare[2], spare[3], spare[4],          \
        spare[5], spare[6], dx

#define WIDE_OUTPUT(output, d)                                                                     \
    enzyme_dup, &output, d, d + 1, d + 2, d + 3, d + 4, d + 5, d + 6, d + 7

#undef DIFFERENTIATE
#undef DIFFERENTIATE_OUTPUT
#ifdef BENCH_FORWARD
struct slopes {
    double lane[LANES];
};
struct slopes __enzyme_fwddiff_lanes(void *, ...);
#define DIFFERENTIATE(f, dup, x, dx, ...)                                                          \
    do {                                                                                           \
        struct slopes got = __enzyme_fwddiff_lanes((void *)f, WIDE(x, dx), ##__VA_ARGS__);         \
        __asm__ volatile("" : : "r"(&got) : "memory"); /* keeps every lane */                      \
        bench_slope += got.lane[LANES - 1];                                                        \
    } while (0)
#define DIFFERENTIATE_OUTPUT(f, dup, x, dx, ...)                                                   \
    do {                                                                                           \
        double output = 0, got[LANES] = {0};                                                       \
        __enzyme_fwddiff_output((void *)f, WIDE(x, dx), ##__VA_ARGS__, WIDE_OUTPUT(output, got));  \
        __asm__ volatile("" : : "r"(got) : "memory");                                              \
        bench_slope += got[LANES - 1];                                                             \
    } while (0)
#else
#define DIFFERENTIATE(f, dup, x, dx, ...) __enzyme_autodiff((void *)f, WIDE(x, dx), ##__VA_ARGS__)
#define DIFFERENTIATE_OUTPUT(f, dup, x, dx, ...)                                                   \
    do {                                                                                           \
        double output = 0, seeds[LANES] = {1, 1, 1, 1, 1, 1, 1, 1};                                \
        DIFFERENTIATE(f, dup, x, dx, ##__VA_ARGS__, WIDE_OUTPUT(output, seeds));                   \
    } while (0)
#endif

#define bench_setup kernel_setup
#include KERNEL
#undef bench_setup

size_t bench_setup(int large)
{
    size_t n = kernel_setup(large);
    for (int lane = 0; lane < LANES - 1; lane++) {
        spare[lane] = (double *)malloc(n * sizeof(double));
        for (size_t i = 0; i < n; i++)
            spare[lane][i] = bench_random(-1, 1);
    }
    return n;
}
