// A plane truss on Eigen's dynamic matrices: compliance, a smooth peak stress and the lowest
// vibration frequency, from the bars' sections and the height of the top chord.
// FLAGS: -I/usr/include/eigen3
#include "check.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <array>
#include <stdexcept>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

namespace
{

constexpr int BARS = 7, INPUTS = BARS + 2;
constexpr double MODULUS = 50;

struct Joint {
    Eigen::Vector2d position;
    bool pinned;
    int first_unknown = -1;
};

struct Bar {
    int from, to;
    double area;
};

class Truss
{
  public:
    void add_joint(double x, double y, bool pinned = false)
    {
        joints_.push_back({{x, y}, pinned});
        if (!pinned) {
            joints_.back().first_unknown = unknowns_;
            unknowns_ += 2;
        }
    }

    void add_bar(int from, int to, double area)
    {
        if (area <= 0)
            throw std::invalid_argument("a bar needs a positive section");
        bars_.push_back({from, to, area});
    }

    double merit(int loaded_joint) const
    {
        Eigen::MatrixXd stiffness = Eigen::MatrixXd::Zero(unknowns_, unknowns_),
                        strains(bars_.size(), unknowns_);
        Eigen::VectorXd mass = Eigen::VectorXd::Zero(unknowns_), load = mass;
        for (size_t b = 0; b < bars_.size(); b++) {
            Eigen::VectorXd strain = strain_operator(bars_[b]);
            double volume = bars_[b].area * span(bars_[b]).norm();
            stiffness.noalias() += MODULUS * volume * strain * strain.transpose();
            strains.row(b) = strain;
            for (int end : {bars_[b].from, bars_[b].to})
                if (!joints_[end].pinned)
                    mass.segment<2>(joints_[end].first_unknown).array() += volume / 2;
        }
        Eigen::LDLT<Eigen::MatrixXd> factors(stiffness);
        if (factors.info() != Eigen::Success)
            throw std::runtime_error("the truss is a mechanism");
        load.segment<2>(joints_.at(loaded_joint).first_unknown) << 0.3, -1;
        Eigen::VectorXd displacement = factors.solve(load);
        Eigen::ArrayXd stress = MODULUS * (strains * displacement).array();
        double peak = std::log(stress.square().exp().sum());
        return load.dot(displacement) + peak - 0.1 * lowest_frequency(factors, mass);
    }

  private:
    Eigen::Vector2d span(const Bar &bar) const
    {
        return joints_[bar.to].position - joints_[bar.from].position;
    }

    Eigen::VectorXd strain_operator(const Bar &bar) const
    {
        Eigen::VectorXd row = Eigen::VectorXd::Zero(unknowns_);
        Eigen::Vector2d along = span(bar) / span(bar).squaredNorm();
        if (!joints_[bar.from].pinned)
            row.segment<2>(joints_[bar.from].first_unknown) = -along;
        if (!joints_[bar.to].pinned)
            row.segment<2>(joints_[bar.to].first_unknown) = along;
        return row;
    }

    static double lowest_frequency(const Eigen::LDLT<Eigen::MatrixXd> &factors,
                                   const Eigen::VectorXd &mass)
    {
        Eigen::VectorXd mode = Eigen::VectorXd::Ones(mass.size());
        for (int i = 0; i < 6; i++) {
            Eigen::VectorXd inertia = mass.cwiseProduct(mode.normalized());
            mode = factors.solve(inertia);
        }
        return 1 / std::sqrt(mode.norm());
    }

    std::vector<Joint> joints_;
    std::vector<Bar> bars_;
    int unknowns_ = 0;
};

double design_merit(const double *design)
{
    static constexpr std::array<std::array<int, 2>, BARS> ends = {
        {{0, 1}, {1, 2}, {0, 3}, {3, 1}, {1, 4}, {4, 2}, {3, 4}}};
    Truss truss;
    truss.add_joint(0, 0, true);
    truss.add_joint(2, 0);
    truss.add_joint(4, 0, true);
    truss.add_joint(1, design[BARS]);
    truss.add_joint(3, design[BARS + 1]);
    for (auto [from, to] : ends)
        truss.add_bar(from, to, *design++);
    return truss.merit(1);
}

double primal(double *x)
{
    return design_merit(x);
}

} // namespace

int main()
{
    double x[INPUTS], dx[INPUTS] = {};
    check_fill(x, INPUTS, 0.8, 1.6, 10);
    __enzyme_autodiff((void *)design_merit, enzyme_dup, x, dx);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
