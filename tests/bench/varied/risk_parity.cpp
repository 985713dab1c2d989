// Risk-parity error of a portfolio under a factor model of its assets' returns, from the weights.
// Enzyme gets the gradient right only with lazy products and without the packet code of Eigen.
// FLAGS: -I/usr/include/eigen3 -DEIGEN_DONT_VECTORIZE
#include "bench.h"

#include <Eigen/Core>
#include <vector>

using Eigen::MatrixXd, Eigen::VectorXd;

struct Regime {
    MatrixXd loadings, factor_covariance;
    VectorXd specific_variance;
    double probability;
};

static std::vector<Regime> market;
static int assets;

static double imbalance(const VectorXd &weights, const Regime &regime)
{
    VectorXd exposure = regime.loadings.transpose().lazyProduct(weights);
    VectorXd factor_risk = regime.factor_covariance.lazyProduct(exposure);
    VectorXd marginal =
        regime.loadings.lazyProduct(factor_risk) + regime.specific_variance.cwiseProduct(weights);
    VectorXd share = weights.cwiseProduct(marginal) / weights.dot(marginal);
    return (share.array() * weights.size() - 1).square().sum();
}

static double objective(const double *x, int n, const std::vector<Regime> *regimes)
{
    VectorXd weights = Eigen::Map<const VectorXd>(x, n);
    weights /= weights.sum();
    double total = 0;
    for (const Regime &regime : *regimes)
        total += regime.probability * imbalance(weights, regime);
    return total;
}

size_t bench_setup(int large)
{
    auto draw = [] { return bench_random(0, 1); };
    int factors = large ? 60 : 12, regimes = large ? 32 : 8;
    assets = large ? 2000 : 150;
    for (int r = 0; r < regimes; r++) {
        MatrixXd root = MatrixXd::NullaryExpr(factors, factors, draw);
        market.push_back({MatrixXd::NullaryExpr(assets, factors, draw),
                          root * root.transpose() / factors, VectorXd::NullaryExpr(assets, draw),
                          1.0 / regimes});
    }
    return assets;
}

void bench_input(double *x)
{
    for (int i = 0; i < assets; i++)
        x[i] = bench_random(0.5, 1.5);
}

double bench_primal(const double *x)
{
    return objective(x, assets, &market);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(objective, enzyme_dup, x, dx, enzyme_const, assets, enzyme_const, &market);
}
