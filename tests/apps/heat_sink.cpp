// The temperature of a chip on a finned plate: finite elements, sparse solvers, and materials that
// register themselves in a factory.
// FLAGS: -std=c++17 -isystem /usr/include/eigen3
#include "both_modes.h"

#include <Eigen/Dense>
#include <Eigen/Sparse>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

struct Material {
    virtual ~Material() = default;
    virtual double conductivity(double temperature) const = 0;
};

using Factory = std::function<std::shared_ptr<Material>(double)>;

static std::map<std::string, Factory> &registry()
{
    static std::map<std::string, Factory> factories;
    return factories;
}

template <class Kind> static bool enrol(const char *name)
{
    return registry().emplace(name, [](double k) { return std::make_shared<Kind>(k); }).second;
}

struct Metal : Material {
    explicit Metal(double k) : k(k)
    {
    }
    double conductivity(double) const override
    {
        return k;
    }
    double k;
};

struct Silicon : Metal {
    using Metal::Metal;
    double conductivity(double temperature) const override
    {
        return k * std::pow(1 + temperature / 30, -1.3);
    }
};

static const bool enrolled = enrol<Metal>("metal") && enrol<Silicon>("silicon");

struct Triangle {
    std::array<int, 3> corners;
    std::shared_ptr<Material> material;
    double source;
};

struct Mesh {
    static constexpr int columns = 5, rows = 4;
    Eigen::MatrixX2d nodes{columns * rows, 2};
    std::vector<Triangle> triangles;

    Mesh(double height, double taper, double metal, double silicon)
    {
        for (int i = 0; i < nodes.rows(); i++) {
            double up = double(i / columns) / (rows - 1);
            nodes.row(i) << (i % columns - 2) * (1 - taper * up), height * up;
        }
        auto plate = registry().at("metal")(metal), chip = registry().at("silicon")(silicon);
        for (int i = 0; i < columns * (rows - 1); i++) {
            if (i % columns == columns - 1)
                continue;
            bool hot = i == 1 || i == 2;
            triangles.push_back({{i, i + 1, i + columns}, hot ? chip : plate, 5.0 * hot});
            triangles.push_back({{i + 1, i + columns + 1, i + columns}, plate, 0});
        }
    }
};

static Eigen::VectorXd solve(const Mesh &mesh, const Eigen::VectorXd &guess, double cooling)
{
    std::vector<Eigen::Triplet<double>> entries;
    Eigen::VectorXd load = Eigen::VectorXd::Zero(guess.size());
    for (const auto &[corners, material, source] : mesh.triangles) {
        Eigen::Matrix3d shape;
        shape << Eigen::Vector3d::Ones(), mesh.nodes(corners, Eigen::all);
        const double area = std::abs(shape.determinant()) / 2;
        const Eigen::Matrix<double, 2, 3> slopes = shape.inverse().bottomRows<2>();
        const Eigen::Matrix3d stiffness =
            area * material->conductivity(guess(corners).mean()) * slopes.transpose() * slopes;
        for (int a = 0; a < 3; a++) {
            load[corners[a]] += source * area / 3;
            for (int b = 0; b < 3; b++)
                entries.emplace_back(corners[a], corners[b], stiffness(a, b));
        }
    }
    for (int i = guess.size() - Mesh::columns; i < guess.size(); i++)
        entries.emplace_back(i, i, cooling * (1 + 0.1 * std::cbrt(1 + guess[i])));
    Eigen::SparseMatrix<double> system(guess.size(), guess.size());
    system.setFromTriplets(entries.begin(), entries.end());
    Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors(system);
    if (factors.info() != Eigen::Success)
        throw std::runtime_error("singular system");
    return factors.solve(load);
}

static double hottest(double *p)
{
    const Mesh mesh(p[0], p[1], p[2], p[3]);
    Eigen::VectorXd temperature = Eigen::VectorXd::Zero(mesh.nodes.rows());
    for (int round = 0; round < 3; round++)
        temperature = solve(mesh, temperature, p[4]);
    const double peak = temperature.maxCoeff();
    return peak + std::log((temperature.array() - peak).exp().sum());
}

int main()
{
    double x[] = {2.3, 0.2, 3.9, 1.4, 0.6};
    CHECK_BOTH_MODES(hottest, x, 5);
    return !enrolled;
}
