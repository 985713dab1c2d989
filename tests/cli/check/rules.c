// RUN: check() { %cc -g -c -emit-llvm "$@" %s -o %t.bc && %adcc --check %t.bc 2>&1; }
// RUN: for level in -O0 -O2; do check $level | FileCheck %s --check-prefix=RIGHT && \
// RUN:   (! check $level -DSIGN=-) | FileCheck %s && \
// RUN:   (! check $level -DSTOP=ADCC_INACTIVE) | FileCheck %s --check-prefix=STOP || exit 1; done
// RIGHT: note: the gradient of 'model' agrees
// RIGHT: note: the tangent of 'model' agrees
// CHECK: error: the gradient of 'model' is wrong
// STOP: error: the gradient of 'model' is wrong
#include <adcc.h>
#include <math.h>

#ifndef SIGN
#define SIGN +
#endif
#ifndef STOP
#define STOP
#endif

ADCC_CUSTOM static double softplus(double x)
{
    return log1p(exp(x));
}

static double softplus_augmented(double x)
{
    return softplus(x);
}

// The sign matters only for a negative argument, which the first call does not have.
// CHECK: rules.c:[[@LINE+3]]: note: the custom rule 'softplus_reverse' of 'softplus' is at fault
// CHECK: note: with respect to argument 1, which is -1
// CHECK-NEXT: note: the derivative is -0.268941{{.*}}, and finite differences give 0.268941
static double softplus_reverse(double x, double seed)
{
    return (x < 0 ? SIGN seed : seed) / (1 + exp(-x));
}

ADCC_GRADIENT_RULE(softplus, softplus_augmented, softplus_reverse);

// STOP: rules.c:[[@LINE+1]]: note: 'weight' is registered as inactive, but has a slope
STOP static double weight(double x)
{
    return 1 + x * x;
}

__attribute__((noinline)) static double layer(double x)
{
    return 2 * softplus(x);
}

static double model(const double *x)
{
    return layer(x[0]) * weight(x[0]) + softplus(x[1]);
}

int main(void)
{
    // The rule serves only reverse mode.
    // CHECK: note: the tangent of 'model' agrees
    double x[] = {2, -1}, dx[2] = {0};
    ADCC_GRADIENT(model, ADCC_ACTIVE(x, dx));
    ADCC_TANGENT(model, ADCC_ACTIVE(x, dx));
    return 0;
}
