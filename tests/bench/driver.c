/* Checks a kernel's gradient along random directions, then prints: primal s, gradient s, peak KiB.
 */
#include "bench.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef BATCH_SECONDS
#define BATCH_SECONDS 2e-3
#endif

static size_t n;
static double *x, *dx, *moved;
static volatile double sink;

double bench_random(double low, double high)
{
    static uint64_t state = 88172645463325252u;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (double)(state >> 11) / 9007199254740992.0;
}

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static void run_primal(void)
{
    sink = bench_primal(x);
}
static void run_gradient(void)
{
    bench_gradient(x, dx);
}

/* The fastest batch's time for one call; a batch lasts at least BATCH_SECONDS, and all of them
 * about `budget` seconds. */
static double fastest(void (*run)(void), double budget)
{
    double best = INFINITY, start = now();
    long calls = 1;
    for (int batches = 0; batches < 3 || now() - start < budget;) {
        double before = now();
        for (long i = 0; i < calls; i++)
            run();
        double took = now() - before;
        if (took < BATCH_SECONDS) {
            calls *= 2;
            continue;
        }
        best = fmin(best, took / (double)calls);
        batches++;
    }
    return best;
}

static double primal_along(const double *direction, double step)
{
    for (size_t i = 0; i < n; i++)
        moved[i] = x[i] + step * direction[i];
    return bench_primal(moved);
}

#ifdef BENCH_FORWARD
double bench_slope;

/* The derivative's claim for the slope along `direction`, and the scale for its error. */
static double claimed_slope(const double *direction, double *scale)
{
    memcpy(dx, direction, n * sizeof *dx);
    bench_slope = 0;
    bench_gradient(x, dx);
    *scale = fabs(bench_slope);
    return bench_slope;
}
#else
static double claimed_slope(const double *direction, double *scale)
{
    double slope = 0, square = 0;
    memset(dx, 0, n * sizeof *dx);
    bench_gradient(x, dx);
    for (size_t i = 0; i < n; i++) {
        slope += dx[i] * direction[i];
        square += dx[i] * dx[i];
    }
    *scale = sqrt(square);
    return slope;
}
#endif

/* Several steps are tried, since a kink or rounding spoils some of them. */
static int gradient_is_right(void)
{
    double *direction = malloc(n * sizeof *direction), scale, error = INFINITY;
    for (size_t i = 0; i < n; i++)
        direction[i] = bench_random(-1, 1);
    double claimed = claimed_slope(direction, &scale);
    for (double step = 1e-4; step > 1e-9 && !(error < 1e-5); step /= 10) {
        double measured =
            (primal_along(direction, step) - primal_along(direction, -step)) / (2 * step);
        error = fabs(measured - claimed) / scale;
    }
    free(direction);
    if (!(error < 1e-5))
        fprintf(stderr, "the derivative is off by %g of its size\n", error);
    return error < 1e-5;
}

static long peak_kib(void)
{
    long kib = 0;
    char line[128];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && sscanf(line, "VmHWM: %ld", &kib) != 1) {
    }
    fclose(status);
    return kib;
}

int main(int argc, char **argv)
{
    n = bench_setup(argc > 1 && strcmp(argv[1], "large") == 0);
    x = calloc(n, sizeof *x);
    dx = calloc(n, sizeof *dx);
    moved = calloc(n, sizeof *moved);
    bench_input(x);
    if (!gradient_is_right())
        return 1;
    double primal = fastest(run_primal, 0.05), gradient = fastest(run_gradient, 0.15);
    /* Again at a new point: nothing may be remembered from one call to the next. */
    for (size_t i = 0; i < n; i++)
        x[i] *= 1 + bench_random(-1e-3, 1e-3);
    if (!gradient_is_right())
        return 1;
    printf("%.6g %.6g %ld\n", primal, gradient, peak_kib());
    return 0;
}
