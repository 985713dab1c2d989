// RUN: %cc -O2 -g -c -emit-llvm %s -o %t.bc
// RUN: %adcc %t.bc -o %t.ll 2>&1 | FileCheck %s
// RUN: %adcc %t.bc -o %t.ll -w 2>&1 | count 0
// RUN: %adcc %t.bc -o %t.ll --emit tangent 2>&1 | count 0
// RUN: %cc -O2 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -c -emit-llvm %s -o %t.bc
// RUN: %adcc %t.bc -o %t.ll 2>&1 | count 0

void square(double *restrict y, const double *restrict x, int n)
{
    // CHECK: advice.c:[[@LINE+3]]:{{[0-9]+}}: note: this loop is already vectorised
    // CHECK: help: make the IR with '-fno-vectorize -fno-slp-vectorize -fno-unroll-loops'
    for (int i = 0; i < n; i++)
        y[i] = x[i] * x[i];
}
