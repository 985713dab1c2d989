// Eigen quaternions, whose vector code flips signs with bit masks: normalise, multiply, conjugate,
// rotate.
// FLAGS: -I/usr/include/eigen3
#include "check.h"

#include <Eigen/Geometry>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 8;

static double rotated(const double *x, int n)
{
    Eigen::Quaterniond pose(Eigen::AngleAxisd(x[0], Eigen::Vector3d::UnitZ()));
    for (int i = 0; i + 3 < n; i += 4)
        pose =
            pose.conjugate() * Eigen::Quaterniond(x[i], x[i + 1], -x[i + 2], x[i + 3]).normalized();
    Eigen::Vector3d moved = pose * Eigen::Vector3d(x[1], 2, 3);
    return moved.dot(Eigen::Vector3d(0.5, -1, 2)) + pose.toRotationMatrix()(0, 1);
}

static volatile int count = N;
static double primal(double *x)
{
    return rotated(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 9);
    __enzyme_autodiff((void *)rotated, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
