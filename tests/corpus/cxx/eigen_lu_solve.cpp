// A linear system solved by Eigen's LU with partial pivoting; the large entries lie off the
// diagonal.
// FLAGS: -I/usr/include/eigen3
#include "check.h"

#include <Eigen/Core>
#include <Eigen/LU>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 20;

static double solved(const double *x, int n)
{
    int side = n / 5;
    Eigen::MatrixXd a = Eigen::Map<const Eigen::MatrixXd>(x, side, side);
    for (int i = 0; i < side; i++)
        a(i, (i + 1) % side) += 2.5;
    Eigen::VectorXd b = Eigen::Map<const Eigen::VectorXd>(x + side * side, side);
    Eigen::VectorXd solution = a.partialPivLu().solve(b);
    return solution.squaredNorm() + solution(0);
}

static volatile int count = N;
static double primal(double *x)
{
    return solved(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, -0.5, 0.5, 46);
    __enzyme_autodiff((void *)solved, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
