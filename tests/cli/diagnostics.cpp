// RUN: for level in -O0 -O2; do %cxx $level -g -c -emit-llvm %s -o %t.bc && \
// RUN:   %fails %adcc %t.bc | FileCheck %s --implicit-check-not=templates.hpp || exit 1; done
// RUN: %fails %adcc %t.bc --color always | FileCheck %s --check-prefix=COLOUR
// RUN: on_terminal() { TERM=xterm script -qec "%adcc %t.bc" /dev/null < /dev/null || true; }
// RUN: on_terminal | FileCheck %s --check-prefix=COLOUR
// RUN: NO_COLOR=1 on_terminal | grep ': error: cannot'
// RUN: %cxx -O2 -c -emit-llvm %s -o %t.bc && %fails %adcc %t.bc | FileCheck %s --check-prefix=BARE
#include <adcc.h>
#include <vector>

double vendor(double);
double supplier(double);

namespace physics
{

static double term(double x)
{
    // CHECK: diagnostics.cpp:[[@LINE+7]]:12: error: cannot differentiate 'physics::energy':
    // CHECK-SAME: 'vendor'
    // CHECK-NEXT: [[@LINE+5]] |     return vendor(x * x);
    // CHECK-NEXT: |            ^
    // COLOUR: [1;31merror: {{.*}}[0mcannot differentiate 'physics::energy'
    // BARE: error: cannot differentiate 'physics::energy': {{.*}}'vendor'
    // BARE-NEXT: in 'physics::energy': {{.*}} call {{.*}}@_Z6vendord(
    return vendor(x * x);
}

double energy(const std::vector<double> &positions)
{
    // CHECK-DAG: diagnostics.cpp:[[@LINE+2]]:16: note: 'term' is called from 'energy'
    // CHECK-DAG: note: the data is active because it depends on argument 1
    return 2 * term(positions[0]);
}

} // namespace physics

void slopes(const std::vector<double> &x, std::vector<double> &dx)
{
    // CHECK: diagnostics.cpp:[[@LINE+2]]:5: note: the derivative is requested here
    // CHECK: help:
    adcc::gradient(physics::energy, adcc::active(x, dx));
    // CHECK: diagnostics.cpp:[[@LINE+3]]:42: error: cannot differentiate 'slopes({{.*}}'supplier'
    // BARE: error: {{.*}}'supplier'
    // BARE: help: make the IR with '-g' to see source lines here
    adcc::gradient([](double y) { return supplier(y); }, adcc::active(x[0], dx[0]));
}
