// What --explain says of loops in vector mode.
// RUN: %cc -O2 -g -fno-math-errno -fno-vectorize -fno-unroll-loops -fno-slp-vectorize \
// RUN:   -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll -f horner:active,const,const,const -f diffuse --emit gradient --width 2 \
// RUN:   --explain | FileCheck %s
#include <stdlib.h>
#include <string.h>

// CHECK-LABEL: gradient of 'horner'
// CHECK: loops.c:[[@LINE+7]]
// CHECK-NEXT: reads an interleaved copy
// CHECK-NEXT: fused with its reverse
// CHECK: {{^ *}}vectorised in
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

// Its only tape is the shadow of what each step allocates.
// CHECK-LABEL: gradient of 'diffuse'
// CHECK: {{^ *}}checkpointed
double diffuse(const double *x, int n)
{
    double *u = memcpy(malloc(n * sizeof *u), x, n * sizeof *u);
    for (int step = 0; step < 1000; step++) {
        double *flux = malloc(n * sizeof *flux);
        for (int i = 1; i < n; i++)
            flux[i] = u[i] - u[i - 1];
        for (int i = 1; i + 1 < n; i++)
            u[i] += 0.25 * (flux[i + 1] - flux[i]);
        free(flux);
    }
    double middle = u[n / 2];
    free(u);
    return middle;
}
