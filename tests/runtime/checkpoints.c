// Time steps in the forms that people write, each with a tape far longer than its budget.
// RUN: %cc -O2 -fno-vectorize -fno-unroll-loops -I%S/../corpus -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll -o %t.grad.ll --tape-budget=20000 --explain | FileCheck %s
// RUN: %cc -O2 -fsanitize=address %t.grad.ll -o %t -lm
// RUN: %t
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 41, STEPS = 700, SHOTS = 3 };

static volatile int size = N, steps = STEPS;
static double field[N], spare[N];

static inline void step(const double *u, double *next, int n)
{
    for (int i = 0; i < n; i++) {
        double left = u[i ? i - 1 : n - 1];
        next[i] = u[i] + 0.01 * (left - u[i]) * (1 + left * left) + 0.001 * sin(u[i]);
    }
}

static double energy(const double *u, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += u[i] * u[i] * (i + 1);
    return sum;
}

// CHECK-LABEL: gradient of 'in_place'
// CHECK: checkpointed if
static double in_place(double *u, int n, int count)
{
    for (int t = 0; t < count; t++) {
        for (int i = 1; i < n; i += 2)
            u[i] += 0.01 * (u[i - 1] - u[i] * u[i] * u[i]);
        u[t * t % n] *= 0.999;
    }
    return energy(u, n);
}

// CHECK-LABEL: gradient of 'until_time'
// CHECK: checkpointed if
static double until_time(double *x, int n, int count)
{
    double *u = malloc(n * sizeof *u), *next = malloc(n * sizeof *next);
    memcpy(u, x, n * sizeof *u);
    for (double time = 0.005; time < 0.01 * count; time += 0.01) {
        step(u, next, n);
        double *old = u;
        u = next;
        next = old;
    }
    double result = energy(u, n);
    free(u);
    free(next);
    return result;
}

// CHECK-LABEL: gradient of 'in_globals'
// CHECK: checkpointed if
static double in_globals(double *x, int n, int count)
{
    for (int i = 0; i < n; i++)
        field[i] = x[i];
    for (int t = 0; t < count; t++) {
        step(field, spare, n);
        memcpy(field, spare, n * sizeof *field);
    }
    return energy(field, n);
}

// CHECK-LABEL: gradient of 'each_shot'
// CHECK: checkpointed if
static double each_shot(double *x, int n, int count)
{
    double total = 0;
    for (int shot = 0; shot < count % 7 + SHOTS; shot++) {
        double *u = malloc(2 * n * sizeof *u);
        for (int i = 0; i < n; i++)
            u[i] = x[i] * (1 + 0.1 * shot);
        for (int t = 0; t < count / (shot + 2); t++) {
            step(u, u + n, n);
            step(u + n, u, n);
        }
        total += energy(u, n);
        free(u);
    }
    return total;
}

#define CHECK_FORM(f)                                                                              \
    static double f##_primal(double *x)                                                            \
    {                                                                                              \
        return f(x, size, steps);                                                                  \
    }                                                                                              \
    static void check_##f(const double *start)                                                     \
    {                                                                                              \
        double x[N], end[N], dx[N] = {0};                                                          \
        memcpy(x, start, sizeof x);                                                                \
        memcpy(end, start, sizeof x);                                                              \
        __enzyme_autodiff((void *)f, enzyme_dup, x, dx, enzyme_const, size, enzyme_const, steps);  \
        check_gradient(f##_primal, start, dx, N);                                                  \
        f##_primal(end);                                                                           \
        for (int i = 0; i < N; i++)                                                                \
            check_close("final state", x[i], end[i], 1e-12);                                       \
    }

CHECK_FORM(in_place)
CHECK_FORM(until_time)
CHECK_FORM(in_globals)
CHECK_FORM(each_shot)

int main(void)
{
    double start[N];
    check_fill(start, N, 0.1, 0.9, 5);
    check_in_place(start);
    check_until_time(start);
    check_in_globals(start);
    check_each_shot(start);
    return 0;
}
