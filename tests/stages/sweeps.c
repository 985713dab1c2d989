// RUN: %cc -O1 -fno-math-errno -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll --emit gradient -f square -O0 --dump=lift,linearize,transpose | FileCheck %s
// RUN: %adcc %t.ll --emit gradient -f scalar | FileCheck %s --check-prefix=SCALAR
#include <math.h>

// CHECK-LABEL: ; lift of square
// CHECK: if %cmp
// CHECK: counted loop
// CHECK-LABEL: ; linearize of square
// CHECK: ~[[DX:[0-9]+]] = load
// CHECK: scale ~[[DX]]
// CHECK: linear store
// CHECK-LABEL: ; transpose of square
// CHECK-NOT: linear store
// CHECK: counted loop
// CHECK: counted loop
// CHECK: ~[[DY:[0-9]+]] = load [[Y:%[0-9]+]]
// CHECK-NEXT: linear store double 0.0{{.*}}, [[Y]]
// CHECK: fadd ~[[DY]], ~[[DY]]
// CHECK: scale
// CHECK: linear accumulate
void square(const double *x, double *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] * x[i];
}

// Without a loop or a call there is no tape, and no stack slot.
// SCALAR: define internal {{.*}} @scalar.gradient
// SCALAR-NOT: alloca
// SCALAR-NOT: adcc_tape
double scalar(double x)
{
    return x > 0 ? x * sin(x) : exp(x) * x;
}
