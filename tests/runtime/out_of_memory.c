// RUN: %cc -O2 -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll -O0 -o %t.grad.ll
// RUN: %cc -O2 %t.grad.ll -lm -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s
// CHECK: adcc: out of memory for the tape
#include "model.h"

int main(void)
{
    double x[] = {0.7, 0.9}, dx[2];
    gradient(x, dx, 1L << 52);
    return 0;
}
