/* The kernel that KERNEL names, in eight lanes. The driver's shadow is the last of them. */
#include "bench.h"

#include <stdlib.h>

enum { LANES = 8 };
extern int enzyme_width;
static double *spare[LANES - 1];

#define WIDE(x, dx)                                                                                \
    enzyme_width, LANES, enzyme_dup, x, spare[0], spare[1], spare[2], spare[3], spare[4],          \
        spare[5], spare[6], dx

#undef DIFFERENTIATE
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
#else
#define DIFFERENTIATE(f, dup, x, dx, ...) __enzyme_autodiff((void *)f, WIDE(x, dx), ##__VA_ARGS__)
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
