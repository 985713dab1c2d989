// A robot arm reaching for a target by damped least squares, on Eigen's geometry types and a QR
// factorisation: the effort of the motion, from the link lengths and the target.
// FLAGS: -I/usr/include/eigen3
#include "check.h"

#include <Eigen/Geometry>
#include <Eigen/QR>
#include <algorithm>
#include <string>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

namespace
{

constexpr int JOINTS = 4, INPUTS = JOINTS + 3;

using Eigen::Vector3d;
using Pose = Eigen::Matrix<double, JOINTS, 1>;

struct Link {
    enum class Kind { Revolute, Prismatic };

    std::string name;
    Kind kind;
    Vector3d axis;
    double length, limit;
};

struct Frame {
    Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
    Vector3d origin = Vector3d::Zero();
};

class Arm
{
  public:
    explicit Arm(std::vector<Link> links) : links_(std::move(links))
    {
    }

    // The frame at the base of each link, then that of the tool.
    std::vector<Frame> frames(const Pose &pose) const
    {
        std::vector<Frame> result(1);
        for (int j = 0; j < JOINTS; j++) {
            Frame next = result.back();
            const Link &link = links_[j];
            if (link.kind == Link::Kind::Revolute)
                next.rotation =
                    (next.rotation * Eigen::AngleAxisd(pose[j], link.axis)).normalized();
            else
                next.origin += next.rotation * (pose[j] * link.axis);
            next.origin += next.rotation * Vector3d(link.length, 0, 0);
            result.push_back(next);
        }
        return result;
    }

    Pose step_towards(const Pose &pose, const Vector3d &target, double damping) const
    {
        const std::vector<Frame> chain = frames(pose);
        const Vector3d tool = chain.back().origin;
        Eigen::Matrix<double, 3, JOINTS> jacobian;
        for (int j = 0; j < JOINTS; j++) {
            Vector3d axis = chain[j].rotation * links_[j].axis;
            if (links_[j].kind == Link::Kind::Revolute)
                axis = axis.cross(tool - chain[j].origin);
            jacobian.col(j) = axis;
        }
        Eigen::Matrix3d normal = jacobian * jacobian.transpose();
        normal.diagonal().array() += damping;
        Pose next = pose + jacobian.transpose() * normal.householderQr().solve(target - tool);
        for (int j = 0; j < JOINTS; j++)
            next[j] = std::clamp(next[j], -links_[j].limit, links_[j].limit);
        return next;
    }

  private:
    std::vector<Link> links_;
};

double effort(const double *p)
{
    const Arm arm({{"waist", Link::Kind::Revolute, Vector3d::UnitZ(), p[0], 3},
                   {"shoulder", Link::Kind::Revolute, Vector3d::UnitY(), p[1], 2},
                   {"elbow", Link::Kind::Revolute, Vector3d::UnitY(), p[2], 2.5},
                   {"ram", Link::Kind::Prismatic, Vector3d::UnitX(), p[3], 0.05}});
    const Vector3d target(p + JOINTS);
    Pose pose(0.1, -0.5, 0.9, 0);
    double travelled = 0;
    for (int step = 0; step < 5; step++) {
        Pose next = arm.step_towards(pose, target, 0.2);
        travelled += (next - pose).squaredNorm();
        pose = next;
    }
    const Frame tool = arm.frames(pose).back();
    double tilt = tool.rotation.angularDistance(Eigen::Quaterniond::Identity());
    return travelled + (tool.origin - target).norm() + 0.1 * tilt;
}

double primal(double *x)
{
    return effort(x);
}

} // namespace

int main()
{
    double x[INPUTS] = {0.2, 0.9, 0.7, 0.3, 1.1, 0.8, 0.4}, dx[INPUTS] = {};
    __enzyme_autodiff((void *)effort, enzyme_dup, x, dx);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
