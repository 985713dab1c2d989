// RUN: %cc -O1 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll --emit gradient -f useful:active,const -f either:active,const,const \
// RUN:   -f workspace:active,const,const --dump=activity | FileCheck %s
#include <math.h>

// A value that reaches no output has no tangent, nor has one made of constants.
// CHECK-LABEL: ; activity of useful
// CHECK: %add{{.*}} = fadd {{[^;]*$}}
// CHECK: %mul{{.*}} = fmul %c, %c{{$}}
// CHECK: = fmul {{.*}} tangent
double useful(double x, double c)
{
    volatile double kept;
    double shifted = x + 3;
    kept = shifted;
    (void)&kept;
    return x * (c * c);
}

// CHECK-LABEL: ; activity of either
// CHECK: select {{.*}} mirror, tested
double either(const double *x, const double *c, int which)
{
    return sin((which ? x : c)[which]);
}

// CHECK-LABEL: ; activity of workspace
// CHECK: take {{.*}} ; %x mirror ; %work {{.*}}to dynamic
double workspace(const double *x, double *work, int n)
{
    for (int i = 0; i < n; i++)
        work[i] = sin(x[i]);
    return work[n / 2];
}
