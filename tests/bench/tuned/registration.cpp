// Robust point-to-plane error of scans against a map, from each scan's quaternion and offset.
// FLAGS: -I/usr/include/eigen3
#include "bench.h"

#include <Eigen/Geometry>
#include <cmath>
#include <vector>

struct Match {
    Eigen::Vector3d point, target, normal;
};

static int scans, per_scan;
static std::vector<Match> matches;

static double alignment_error(const double *poses, const Match *all, int count, int each)
{
    double total = 0;
    for (int s = 0; s < count; s++) {
        const Eigen::Matrix3d rotation =
            Eigen::Map<const Eigen::Quaterniond>(poses + 7 * s).normalized().toRotationMatrix();
        const Eigen::Map<const Eigen::Vector3d> offset(poses + 7 * s + 4);
        for (int i = 0; i < each; i++) {
            const Match &m = all[s * each + i];
            double distance = m.normal.dot(rotation * m.point + offset - m.target);
            total += std::sqrt(1 + distance * distance) - 1;
        }
    }
    return total;
}

static Eigen::Vector3d random_point()
{
    return {bench_random(-1, 1), bench_random(-1, 1), bench_random(-1, 1)};
}

size_t bench_setup(int large)
{
    scans = large ? 100 : 4;
    per_scan = large ? 3000 : 250;
    for (int i = 0; i < scans * per_scan; i++)
        matches.push_back({random_point(), random_point(), random_point().normalized()});
    return 7 * scans;
}

void bench_input(double *x)
{
    for (int i = 0; i < 7 * scans; i++)
        x[i] = bench_random(0.1, 1);
}

double bench_primal(const double *x)
{
    return alignment_error(x, matches.data(), scans, per_scan);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(alignment_error, enzyme_dup, x, dx, enzyme_const, matches.data(), enzyme_const,
                  scans, enzyme_const, per_scan);
}
