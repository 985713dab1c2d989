// Only --vector-math lets a derivative call libmvec.
// RUN: %cc -O2 -fno-math-errno -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll | not grep _ZGV
// RUN: %adcc %t.ll --vector-math -o %t.grad.ll
// RUN: FileCheck %s < %t.grad.ll
// RUN: %cc -O2 %t.grad.ll -lm -o %t && %t
// CHECK: call <2 x double> @_ZGVbN2v_exp
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 11 };
static volatile int count = N;

static double model(double *x)
{
    double sum = 0;
    for (int i = 0, n = count; i < n; i++)
        sum += exp(x[i]) * sin(x[i]);
    return log(sum);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 1);
    __enzyme_autodiff((void *)model, x, dx);
    check_gradient(model, x, dx, N);
    return 0;
}
