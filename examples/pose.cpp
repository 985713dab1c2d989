// Finds a camera's pose from the pixels at which it sees known landmarks, by Gauss-Newton steps.
// Each column of the Jacobian is one tangent, taken through a lambda and Eigen's own code.
#include <Eigen/Dense>
#include <adcc.h>
#include <cstdio>

constexpr int landmark_count = 8;
using Landmarks = Eigen::Matrix<double, 3, landmark_count>;
using Pixels = Eigen::Matrix<double, 2 * landmark_count, 1>;
// The vector part of an unnormalised quaternion, then a translation.
using Pose = Eigen::Matrix<double, 6, 1>;

static Pixels project(const Pose &pose, const Landmarks &landmarks)
{
    constexpr double focal_length = 500;
    Eigen::Quaterniond rotation = Eigen::Quaterniond(1, pose[0], pose[1], pose[2]).normalized();
    Pixels pixels;
    for (Eigen::Index i = 0; i < landmark_count; i++) {
        Eigen::Vector3d seen = rotation * landmarks.col(i) + pose.tail<3>();
        pixels.segment<2>(2 * i) = focal_length * seen.hnormalized();
    }
    return pixels;
}

int main()
{
    Landmarks cube;
    for (int i = 0; i < landmark_count; i++)
        cube.col(i) << (i & 1), (i >> 1 & 1), (i >> 2 & 1);
    const Pixels observed = project(Pose(0.1, -0.2, 0.15, -0.4, 0.3, 5), cube);
    auto residual = [&](const Pose &pose) -> Pixels { return project(pose, cube) - observed; };

    Pose pose(0, 0, 0, 0, 0, 4);
    for (int iteration = 0; iteration < 6; iteration++) {
        Eigen::Matrix<double, Pixels::RowsAtCompileTime, 6> jacobian;
        for (int k = 0; k < 6; k++)
            jacobian.col(k) = adcc::tangent(residual, adcc::active(pose, Pose(Pose::Unit(k))));
        std::printf("iteration %d: %.4f pixels off\n", iteration, residual(pose).norm());
        pose -=
            (jacobian.transpose() * jacobian).ldlt().solve(jacobian.transpose() * residual(pose));
    }
    std::printf("rotation %.3f %.3f %.3f, translation %.3f %.3f %.3f\n", pose[0], pose[1], pose[2],
                pose[3], pose[4], pose[5]);
}
