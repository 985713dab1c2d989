// What --explain says of each transformation, and of a near miss of it.
// RUN: %cc -O2 -g -fno-math-errno -fno-vectorize -fno-unroll-loops -fno-slp-vectorize \
// RUN:   -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll --emit gradient --explain | FileCheck %s
#include <math.h>
#include <stdlib.h>
#include <string.h>

// CHECK-LABEL: gradient of 'horner'
// CHECK: loops.c:[[@LINE+6]]
// CHECK-NEXT: fused with its reverse
// CHECK-NEXT: vectorised in
double horner(const double *c, const double *t, int m, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        double value = 0;
        for (int j = 0; j < m; j++)
            value = value * t[i] + c[j];
        sum += value * value;
    }
    return sum;
}

// CHECK-LABEL: gradient of 'norm'
// CHECK: not fused: the adjoint of its sum depends on the sum
// CHECK: its reverse is vectorised
double norm(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    return sqrt(sum);
}

// CHECK-LABEL: gradient of 'stencil'
// CHECK: its reverse is vectorised in {{[0-9]+}} lanes if its arrays are apart
// CHECK: its stencil's adjoint is gathered
void stencil(const double *u, double *v, int n)
{
    for (int i = 1; i < n - 1; i++)
        v[i] = u[i - 1] - 2 * u[i] + u[i + 1];
}

// CHECK-LABEL: gradient of 'sweep'
// CHECK: its reverse is not vectorised
void sweep(double *u, int n)
{
    for (int i = 1; i < n - 1; i++)
        u[i] = u[i - 1] - 2 * u[i] + u[i + 1];
}

// CHECK-LABEL: gradient of 'largest'
// CHECK: only the place of its extreme is kept
double largest(const double *x, int n)
{
    double top = x[0];
    for (int i = 1; i < n; i++)
        top = fmax(top, x[i]);
    return top;
}

// CHECK-LABEL: gradient of 'product'
// CHECK: its reverse is unrolled and jammed
void product(const double *restrict a, const double *restrict x, double *restrict y, int n)
{
    for (int i = 0; i < n; i++) {
        double dot = 0;
        for (int j = 0; j < n; j++)
            dot += a[i * n + j] * x[j];
        y[i] = dot;
    }
}

// CHECK-LABEL: gradient of 'factorise'
// CHECK: its stores are logged and undone
double factorise(const double *a, int n)
{
    double *l = malloc(n * n * sizeof *l);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double rest = a[i * n + j];
            for (int k = 0; k < j; k++)
                rest -= l[i * n + k] * l[j * n + k];
            l[i * n + j] = sin(rest);
        }
    double last = l[n * n - 1];
    free(l);
    return last;
}

// CHECK-LABEL: gradient of 'evolve'
// CHECK: checkpointed if its tape would be large
double evolve(const double *x, int n, int steps)
{
    double *u = malloc(n * sizeof *u);
    memcpy(u, x, n * sizeof *u);
    for (int step = 0; step < steps; step++)
        for (int i = 0; i < n; i++)
            u[i] -= 0.1 * u[i] * u[n - 1 - i];
    double first = u[0];
    free(u);
    return first;
}

// CHECK-LABEL: gradient of 'deviation'
// CHECK: run again in the reverse sweep
__attribute__((target("avx2"))) double deviation(const double *c, const double *t, int m, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        double value = t[i];
        for (int j = 0; j < m; j++)
            value = value * value * 0.25 + c[j];
        sum += value;
    }
    return sqrt(sum);
}

// CHECK-LABEL: gradient of 'lattices'
// CHECK: fused with its reverse
// CHECK-NEXT: vectorised in
double lattices(const double *p, int m, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        double *v = calloc(m + 1, sizeof *v);
        v[0] = 1;
        for (int k = 0; k < m * m; k++)
            v[k % m + 1] = v[k % m] * p[i] * p[i] + v[k % m + 1] * (1 - p[i]);
        sum += v[m];
        free(v);
    }
    return sum;
}

// CHECK-LABEL: gradient of 'driven'
// CHECK: what is the same each time round is kept in a table
void driven(double *restrict u, const double *restrict x, int n, int steps)
{
    for (int step = 0; step < steps; step++)
        for (int i = 0; i < n; i++)
            u[i] += u[i] * sin(x[i]);
}

// CHECK-LABEL: gradient of 'smooth'
// CHECK: a range that it reads is copied to the tape once
void smooth(double *restrict u, double *restrict v, int n)
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++)
            sum += u[i] * u[j] * u[j];
        v[i] = sum;
    }
    for (int i = 0; i < n; i++)
        u[i] *= v[i];
}
