// Vecchia's negative log-likelihood of a spatial field, from its trend and its Matern covariance.
// Enzyme cannot differentiate Eigen's vector intrinsics.
// FLAGS: -I/usr/include/eigen3 -DEIGEN_DONT_VECTORIZE
#include "bench.h"

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

using Eigen::Matrix2d, Eigen::MatrixXd, Eigen::Vector2d, Eigen::VectorXd;

struct Survey {
    std::vector<Vector2d> site;
    std::vector<std::vector<int>> neighbours; // The nearest of the earlier sites.
    MatrixXd covariates;
    VectorXd value;
};

static Survey survey;

class Matern
{
  public:
    // The logarithms of the sill, the nugget and two ranges, then the angle of anisotropy.
    static constexpr int parameters = 5;

    explicit Matern(const double *p) : sill(std::exp(p[0])), nugget(std::exp(p[1]))
    {
        metric = Vector2d(std::exp(-p[2]), std::exp(-p[3])).asDiagonal() *
                 Eigen::Rotation2Dd(p[4]).toRotationMatrix();
    }
    double variance() const
    {
        return sill + nugget;
    }
    double operator()(const Vector2d &a, const Vector2d &b) const
    {
        double r = std::sqrt(3.0) * (metric * (a - b)).norm();
        return sill * (1 + r) * std::exp(-r);
    }

  private:
    double sill, nugget;
    Matrix2d metric;
};

static double deviance(const double *x, const Survey *s)
{
    Matern covariance(x);
    Eigen::Map<const VectorXd> trend(x + Matern::parameters, s->covariates.cols());
    VectorXd residual(s->value.size()); // Enzyme is wrong on the whole-vector expression.
    for (int i = 0; i < residual.size(); i++)
        residual(i) = s->value(i) - s->covariates.row(i).dot(trend);
    double total = 0;
    for (size_t i = 0; i < s->site.size(); i++) {
        const std::vector<int> &near = s->neighbours[i];
        int m = near.size();
        MatrixXd K(m, m);
        VectorXd k(m), known(m);
        for (int a = 0; a < m; a++) {
            for (int b = 0; b < a; b++)
                K(a, b) = K(b, a) = covariance(s->site[near[a]], s->site[near[b]]);
            K(a, a) = covariance.variance();
            k(a) = covariance(s->site[near[a]], s->site[i]);
            known(a) = residual(near[a]);
        }
        VectorXd weights = K.llt().solve(k);
        double variance = covariance.variance() - weights.dot(k);
        double error = residual(i) - weights.dot(known);
        total += std::log(variance) + error * error / variance;
    }
    return total / 2;
}

size_t bench_setup(int large)
{
    int n = large ? 2000 : 36, m = large ? 15 : 5;
    auto uniform = [] { return bench_random(-1, 1); };
    survey.covariates = MatrixXd::NullaryExpr(n, large ? 8 : 3, uniform);
    survey.value = VectorXd::NullaryExpr(n, uniform);
    for (int i = 0; i < n; i++) {
        Vector2d here = 5 * Vector2d::NullaryExpr(uniform);
        std::vector<int> order(i);
        std::iota(order.begin(), order.end(), 0);
        std::sort(order.begin(), order.end(), [&](int a, int b) {
            return (survey.site[a] - here).squaredNorm() < (survey.site[b] - here).squaredNorm();
        });
        survey.neighbours.emplace_back(order.begin(), order.begin() + std::min(i, m));
        survey.site.push_back(here);
    }
    return Matern::parameters + survey.covariates.cols();
}

void bench_input(double *x)
{
    for (int i = 0; i < Matern::parameters + survey.covariates.cols(); i++)
        x[i] = bench_random(-0.5, 0.5) - (i == 1 ? 2 : 0);
}

double bench_primal(const double *x)
{
    return deviance(x, &survey);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(deviance, enzyme_dup, x, dx, enzyme_const, &survey);
}
