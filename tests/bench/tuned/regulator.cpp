// Quadratic cost of steering a linear system with saturating feedback, from the gain matrix.
// FLAGS: -I/usr/include/eigen3
#include "bench.h"

#include <Eigen/Core>
#include <vector>

constexpr int STATES = 6, CONTROLS = 2;

using State = Eigen::Matrix<double, STATES, 1>;

struct Plant {
    Eigen::Matrix<double, STATES, STATES> dynamics;
    Eigen::Matrix<double, STATES, CONTROLS> actuation;
    std::vector<State> starts;
    int horizon;
};

static Plant aircraft;

static double cost(const double *gains, const Plant *plant)
{
    const Eigen::Map<const Eigen::Matrix<double, CONTROLS, STATES>> gain(gains);
    double total = 0;
    for (State state : plant->starts)
        for (int t = 0; t < plant->horizon; t++) {
            Eigen::Vector2d control = gain * state;
            control /= std::sqrt(1 + control.squaredNorm());
            State rate = plant->dynamics * state - plant->actuation * control;
            state += 0.01 * rate;
            total += state.squaredNorm() + 0.1 * control.squaredNorm();
        }
    return total;
}

size_t bench_setup(int large)
{
    auto draw = [] { return bench_random(-0.5, 0.5); };
    aircraft.dynamics = decltype(aircraft.dynamics)::NullaryExpr(draw);
    aircraft.actuation = decltype(aircraft.actuation)::NullaryExpr(draw);
    aircraft.horizon = large ? 400 : 50;
    for (int i = 0; i < (large ? 500 : 10); i++)
        aircraft.starts.push_back(State::NullaryExpr(draw));
    return STATES * CONTROLS;
}

void bench_input(double *x)
{
    for (int i = 0; i < STATES * CONTROLS; i++)
        x[i] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    return cost(x, &aircraft);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(cost, enzyme_dup, x, dx, enzyme_const, &aircraft);
}
