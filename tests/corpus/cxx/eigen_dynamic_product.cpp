// A product of Eigen matrices sized at run time, large enough for the blocked kernel.
// FLAGS: -I/usr/include/eigen3
#include "check.h"

#include <Eigen/Core>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 81;

static double product_norm(const double *x, int n)
{
    int side = n / 9;
    Eigen::MatrixXd a = Eigen::Map<const Eigen::MatrixXd>(x, side, side);
    Eigen::MatrixXd square = a * a;
    Eigen::VectorXd image = square * a.col(0);
    return square.squaredNorm() + image.sum();
}

static volatile int count = N;
static double primal(double *x)
{
    return product_norm(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -0.5, 0.5, 47);
    __enzyme_autodiff((void *)product_norm, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
