/* Holds both modes against finite differences of the primal on one thread. ROUNDS in the
 * environment repeats each derivative. */
#include "both_modes.h"
#include <omp.h>

enum { N = 48 };
static volatile int count = N;

static inline void check_threads(const char *name, double (*f)(double *), derivative *gradient,
                                 derivative *tangent)
{
    double x[N], work[N], want[N] = {0}, direction[N], along = 0;
    int rounds = getenv("ROUNDS") ? atoi(getenv("ROUNDS")) : 2;
    printf("%s\n", name);
    check_fill(x, N, 0.2, 1, 1);
    check_fill(direction, N, -1, 1, 2);
    omp_set_num_threads(1);
    gradient((double *)memcpy(work, x, sizeof x), want);
    check_gradient(f, x, want, N);
    for (int i = 0; i < N; i++)
        along += want[i] * direction[i];
    for (int round = 0; round < 3 * rounds; round++) {
        double dx[N] = {0};
        omp_set_num_threads(1 << round % 3);
        gradient((double *)memcpy(work, x, sizeof x), dx);
        for (int i = 0; i < N; i++)
            check_close("gradient", dx[i], want[i], 1e-10);
        memcpy(dx, direction, sizeof dx);
        check_close("tangent", tangent((double *)memcpy(work, x, sizeof x), dx), along, 1e-10);
    }
}

/* Defines `double name(double *x)`, whose body follows, and check_name(). */
#define CASE(name)                                                                                 \
    DERIVATIVES(name)                                                                              \
    static void check_##name(void)                                                                 \
    {                                                                                              \
        check_threads(#name, name, name##_gradient, name##_tangent);                               \
    }                                                                                              \
    static double name(double *x)
