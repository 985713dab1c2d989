// Negative log-likelihood of a target's fixes under a Kalman filter, from its drag and its noises.
// With FMA, Eigen uses inline assembly, which Enzyme cannot differentiate.
// FLAGS: -I/usr/include/eigen3 -mno-fma
#include "bench.h"

#include <Eigen/Dense>
#include <cmath>
#include <vector>

using Eigen::Matrix2d, Eigen::Matrix4d, Eigen::Vector2d, Eigen::Vector4d;

// The drag, then the logarithms of four process variances and two measurement variances.
constexpr int PARAMETERS = 7;

static std::vector<Vector2d> track;

static double surprise(const double *p, const std::vector<Vector2d> *fixes)
{
    const double dt = 0.1;
    Matrix4d motion = Matrix4d::Identity(), process = Matrix4d::Zero();
    motion(0, 2) = motion(1, 3) = dt;
    motion(2, 2) = motion(3, 3) = 1 - dt * p[0];
    for (int i = 0; i < 4; i++)
        process(i, i) = dt * std::exp(p[1 + i]);
    const Matrix2d noise = Vector2d(std::exp(p[5]), std::exp(p[6])).asDiagonal();
    const Eigen::Matrix<double, 2, 4> sensor = Eigen::Matrix<double, 2, 4>::Identity();

    Vector4d state = Vector4d::Zero();
    Matrix4d covariance = Matrix4d::Identity();
    double total = 0;
    for (const Vector2d &fix : *fixes) {
        state = motion * state;
        covariance = motion * covariance * motion.transpose() + process;
        Vector2d innovation = fix - sensor * state;
        Matrix2d spread = sensor * covariance * sensor.transpose() + noise;
        Matrix2d precision = spread.inverse();
        Eigen::Matrix<double, 4, 2> gain = covariance * sensor.transpose() * precision;
        state += gain * innovation;
        covariance = (Matrix4d::Identity() - gain * sensor) * covariance;
        total += 0.5 * (innovation.dot(precision * innovation) + std::log(spread.determinant()));
    }
    return total;
}

size_t bench_setup(int large)
{
    for (int t = 0; t < (large ? 40000 : 130); t++) {
        Vector2d fix(10 * std::cos(0.02 * t), 10 * std::sin(0.03 * t));
        track.push_back(fix + Vector2d::NullaryExpr([] { return bench_random(-1, 1); }));
    }
    return PARAMETERS;
}

void bench_input(double *x)
{
    x[0] = 0.2;
    for (int i = 1; i < PARAMETERS; i++)
        x[i] = bench_random(-2, 0);
}

double bench_primal(const double *x)
{
    return surprise(x, &track);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(surprise, enzyme_dup, x, dx, enzyme_const, &track);
}
