// REQUIRES: clang-14, clang-19
// RUN: for version in 14 19; do for flags in '-O0 -g -S' '-O2 -c'; do \
// RUN:   clang-$version $flags -I%root/include -emit-llvm %s -o %t.ir && %adcc %t.ir -o %t.o && \
// RUN:   %cc %t.o -lm -o %t && %t | FileCheck %s || exit 1; done; done
// CHECK: 5 0.6 0.8
#include <adcc.h>
#include <math.h>
#include <stdio.h>

static double norm(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    return sqrt(sum);
}

int main(void)
{
    double x[] = {3, 4}, dx[2] = {0};
    double length = ADCC_GRADIENT(norm, ADCC_ACTIVE(x, dx), ADCC_CONST(2));
    printf("%g %g %g\n", length, dx[0], dx[1]);
    return 0;
}
