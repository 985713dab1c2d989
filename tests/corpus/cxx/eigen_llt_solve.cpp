// A Gaussian-process likelihood by Eigen's Cholesky factorisation and solve.
// FLAGS: -I/usr/include/eigen3
#include "check.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 5;

static double gaussian_process(const double *x, int n)
{
    Eigen::MatrixXd kernel(n, n);
    Eigen::VectorXd y(n);
    for (int i = 0; i < n; i++) {
        y(i) = sin(x[i] + i);
        for (int j = 0; j < n; j++)
            kernel(i, j) = exp(-(x[i] - x[j]) * (x[i] - x[j])) + (i == j ? 0.5 : 0);
    }
    Eigen::LLT<Eigen::MatrixXd> factor(kernel);
    double loss = 0.5 * y.dot(factor.solve(y));
    for (int i = 0; i < n; i++)
        loss += log(factor.matrixLLT()(i, i));
    return loss;
}

static volatile int count = N;
static double primal(double *x)
{
    return gaussian_process(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 28);
    __enzyme_autodiff((void *)gaussian_process, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
