// An extended Kalman filter and smoother on Eigen's fixed-size types: the likelihood of radar
// returns, from the noise levels, the drag and the first state.
// FLAGS: -I/usr/include/eigen3
#include "check.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <optional>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

namespace
{

constexpr int INPUTS = 8;

using State = Eigen::Vector4d;
using Covariance = Eigen::Matrix4d;

struct Scan {
    double interval;
    std::optional<Eigen::Vector2d> echo; // range and bearing
};

struct Belief {
    State mean;
    Covariance covariance;
};

class Tracker
{
  public:
    Tracker(const State &start, double manoeuvre, double drag, const Eigen::Vector2d &noise)
        : belief_{start, Covariance::Identity()}, manoeuvre_(manoeuvre), drag_(drag),
          noise_(noise.array().square().matrix().asDiagonal())
    {
    }

    void predict(double dt)
    {
        Covariance motion = Covariance::Identity();
        motion.topRightCorner<2, 2>().diagonal().setConstant(dt);
        motion.bottomRightCorner<2, 2>() *= std::exp(-drag_ * dt);
        Belief before = belief_;
        belief_.mean = motion * belief_.mean;
        belief_.covariance = motion * belief_.covariance * motion.transpose();
        belief_.covariance.diagonal().tail<2>().array() += manoeuvre_ * dt;
        history_.push_back({before, belief_, motion});
    }

    double update(const Eigen::Vector2d &echo)
    {
        const double x = belief_.mean.x(), y = belief_.mean.y(),
                     range = belief_.mean.head<2>().norm();
        Eigen::Matrix<double, 2, 4> jacobian;
        jacobian << x / range, y / range, 0, 0, -y / (range * range), x / (range * range), 0, 0;
        Eigen::Vector2d residual = echo - Eigen::Vector2d(range, std::atan2(y, x));
        residual[1] = std::remainder(residual[1], 2 * M_PI);
        Eigen::Matrix2d spread = jacobian * belief_.covariance * jacobian.transpose() + noise_;
        Eigen::Matrix<double, 4, 2> gain =
            belief_.covariance * jacobian.transpose() * spread.inverse();
        belief_.mean += gain * residual;
        belief_.covariance -= gain * spread * gain.transpose();
        return 0.5 * (residual.dot(spread.inverse() * residual) + std::log(spread.determinant()));
    }

    State smoothed_start() const
    {
        State mean = belief_.mean;
        for (auto step = history_.rbegin(); step != history_.rend(); ++step) {
            Covariance gain = step->before.covariance * step->motion.transpose() *
                              step->after.covariance.inverse();
            mean = step->before.mean + gain * (mean - step->after.mean);
        }
        return mean;
    }

  private:
    struct Step {
        Belief before, after;
        Covariance motion;
    };

    Belief belief_;
    double manoeuvre_, drag_;
    Eigen::Matrix2d noise_;
    std::vector<Step> history_;
};

double surprise(const double *p, const std::vector<Scan> &scans)
{
    Eigen::Map<const State> start(p);
    Tracker tracker(start, p[4], p[5], {p[6], p[7]});
    double total = 0;
    for (const Scan &scan : scans) {
        tracker.predict(scan.interval);
        if (scan.echo)
            total += tracker.update(*scan.echo);
    }
    return total + (tracker.smoothed_start() - start).squaredNorm();
}

std::vector<Scan> recording;

double primal(double *x)
{
    return surprise(x, recording);
}

} // namespace

int main()
{
    for (int i = 0; i < 8; i++) {
        recording.push_back({0.5 + 0.05 * i, std::nullopt});
        if (i % 3 != 2)
            recording.back().echo =
                Eigen::Vector2d(10 + 0.4 * i + 0.2 * std::sin(3 * i), 0.6 + 0.04 * i);
    }
    double x[INPUTS] = {8, 5.5, 0.2, 0.9, 0.3, 0.1, 0.4, 0.2}, dx[INPUTS] = {};
    __enzyme_autodiff((void *)surprise, enzyme_dup, x, dx, enzyme_const, &recording);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
