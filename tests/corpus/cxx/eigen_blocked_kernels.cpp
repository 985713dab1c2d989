// Active, constant and temporary matrices meet in Eigen's blocked product and its solver. With wide
// vectors Eigen aligns its blocks by hand.
// FLAGS: -I/usr/include/eigen3 -DNDEBUG -mno-avx512f
// LEVELS: O3
#include "check.h"

#include <Eigen/Core>

extern "C" void __enzyme_autodiff(void *, ...);

using Eigen::MatrixXd;

static double loss(const MatrixXd *x, const MatrixXd *a)
{
    MatrixXd y(x->rows(), x->cols()), z(x->rows(), x->cols());
    y.noalias() = *x * *a;
    z.noalias() = *a * y;
    Eigen::VectorXd v = z.col(0);
    a->triangularView<Eigen::UnitLower>().solveInPlace(v);
    return z.squaredNorm() + v.squaredNorm();
}

int main()
{
    for (int n : {3, 37}) {
        MatrixXd x(n, n), a(n, n), direction(n, n), dx = MatrixXd::Zero(n, n);
        check_fill(x.data(), x.size(), -1, 1, 1);
        check_fill(a.data(), a.size(), -0.2, 0.2, 2);
        check_fill(direction.data(), direction.size(), -1, 1, 3);
        for (int call = 0; call < 2; call++)
            __enzyme_autodiff((void *)loss, enzyme_dup, &x, &dx, enzyme_const, &a);
        /* The loss is quadratic, so a central difference of any width is exact. */
        MatrixXd above = x + direction, below = x - direction;
        check_close("twice the slope", dx.cwiseProduct(direction).sum(),
                    loss(&above, &a) - loss(&below, &a), 1e-9);
    }
    return 0;
}
