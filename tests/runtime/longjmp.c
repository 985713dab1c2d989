// RUN: %cc -O2 -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll -o %t.grad.ll
// RUN: %cc -O2 %t.grad.ll -lm -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s
// CHECK: adcc: longjmp to a point inside a derivative
#include <setjmp.h>

double __enzyme_autodiff(void *, ...);

static jmp_buf on_error;

static double square(double x)
{
    if (setjmp(on_error))
        return x;
    if (x < 0)
        longjmp(on_error, 1);
    return x * x;
}

int main(void)
{
    return (int)__enzyme_autodiff((void *)square, -1.0);
}
