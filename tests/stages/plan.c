// RUN: %cc -O1 -fno-math-errno -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll --emit gradient -f chain --dump=memory,use,plan | FileCheck %s
// RUN: %adcc %t.ll --emit gradient -f chain -O0 --dump=plan | FileCheck %s --check-prefix=TAPE
// RUN: %adcc %t.ll --emit augmented -f chain --dump=memory | FileCheck %s --check-prefix=SPLIT
// RUN: %adcc %t.ll --emit gradient -f in_place --dump=memory | FileCheck %s --check-prefix=PLACE
// RUN: %adcc %t.ll --emit gradient -f chain --dump=mincut | FileCheck %s --check-prefix=GRAPH
#include <math.h>

// The input is read again, a result of libm is kept, and so is what the loop carries.
// CHECK-LABEL: ; memory of chain
// CHECK: = load {{.*}} intact
// CHECK-LABEL: ; use of chain
// CHECK: = call @llvm.exp.f64 {{.*}} needed
// CHECK-LABEL: ; plan of chain
// CHECK: take {{.*}} ; %value{{[^ ]*}} cached
// CHECK: = load {{.*}} recomputed
// CHECK: = call @llvm.exp.f64 {{.*}} cached

// TAPE: = gep {{.*}} cached
// TAPE: = load {{.*}} cached
// SPLIT: = load {{.*}} overwritten
// GRAPH: digraph mincut
// GRAPH: label="call",shape=box
double chain(const double *x, int n)
{
    double value = 1;
    for (int i = 0; i < n; i++)
        value = value * x[i] + exp(x[i]);
    return value;
}

// PLACE: = load {{.*}} overwritten
void in_place(double *x, int n)
{
    for (int i = 0; i < n; i++)
        x[i] = x[i] * x[i];
}
