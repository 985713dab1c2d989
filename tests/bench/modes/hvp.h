/* The product of the Hessian of the kernel that KERNEL names with a vector, by forward mode over
 * reverse mode. To the driver, that is the gradient of the kernel's slope along the vector. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

#define bench_setup kernel_setup
#define bench_primal kernel_primal
#define bench_gradient kernel_gradient
#include KERNEL
#undef bench_setup
#undef bench_primal
#undef bench_gradient

void __enzyme_fwddiff(void *, ...);

static size_t hvp_length;
static double *hvp_direction, *hvp_gradient;

size_t bench_setup(int large)
{
    hvp_length = kernel_setup(large);
    hvp_direction = (double *)malloc(hvp_length * sizeof(double));
    hvp_gradient = (double *)calloc(hvp_length, sizeof(double));
    for (size_t i = 0; i < hvp_length; i++)
        hvp_direction[i] = bench_random(-1, 1);
    return hvp_length;
}

double bench_primal(const double *x)
{
    double slope = 0;
    memset(hvp_gradient, 0, hvp_length * sizeof(double));
    kernel_gradient(x, hvp_gradient);
    for (size_t i = 0; i < hvp_length; i++)
        slope += hvp_gradient[i] * hvp_direction[i];
    return slope;
}

void bench_gradient(const double *x, double *dx)
{
    __enzyme_fwddiff((void *)kernel_gradient, enzyme_dup, x, hvp_direction, enzyme_dup,
                     hvp_gradient, dx);
}
