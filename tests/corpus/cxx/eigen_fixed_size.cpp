// Eigen 3x3 matrices: product, transpose, determinant, inverse and trace.
// FLAGS: -I/usr/include/eigen3
#include "check.h"

#include <Eigen/Core>
#include <Eigen/LU>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 9;

static double strain_energy(const double *x, int n)
{
    Eigen::Matrix3d f = Eigen::Matrix3d::Identity();
    for (int i = 0; i < n; i++)
        f(i / 3, i % 3) += x[i];
    Eigen::Matrix3d c = f.transpose() * f;
    return c.trace() - 2 * log(f.determinant()) + (c.inverse() * Eigen::Vector3d(1, 2, 3)).norm();
}

static volatile int count = N;
static double primal(double *x)
{
    return strain_energy(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -0.3, 0.3, 51);
    __enzyme_autodiff((void *)strain_energy, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
