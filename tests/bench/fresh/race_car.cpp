// Cost of a driverless car's run along a track, with Pacejka tyres, from its steering and throttle.
#include "bench.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

// The pose is relative to the centre line, and the velocities are in the car's frame.
enum { Distance, Offset, Heading, Forward, Sideways, YawRate, States };
using State = std::array<double, States>;

struct Tyre {
    double stiffness, shape, peak;

    double force(double slip) const
    {
        return peak * std::sin(shape * std::atan2(stiffness * slip, 1.0)); // Enzyme fails on atan.
    }
};

struct Problem {
    double mass = 230, inertia = 140, front = 0.8, rear = 0.75, motor = 1500, drag = 0.9;
    Tyre front_tyre{10, 1.4, 1700}, rear_tyre{12, 1.4, 1900};
    double dt = 0.02, half_width = 1.5, speed = 12;
    std::vector<double> station, curvature;
    int horizon;

    double curvature_at(double s) const
    {
        size_t i = std::upper_bound(station.begin() + 1, station.end() - 1, s) - station.begin();
        double t = (s - station[i - 1]) / (station[i] - station[i - 1]);
        return curvature[i - 1] + t * (curvature[i] - curvature[i - 1]);
    }

    State rate(const State &state, double steer, double throttle) const
    {
        auto [s, n, mu, vx, vy, r] = state;
        double ff = front_tyre.force(steer - std::atan2(vy + front * r, vx));
        double fr = rear_tyre.force(-std::atan2(vy - rear * r, vx));
        double kappa = curvature_at(s), push = motor * throttle - drag * vx * vx;
        double progress = (vx * std::cos(mu) - vy * std::sin(mu)) / (1 - n * kappa);
        return {progress,
                vx * std::sin(mu) + vy * std::cos(mu),
                r - kappa * progress,
                (push - ff * std::sin(steer)) / mass + vy * r,
                (fr + ff * std::cos(steer)) / mass - vx * r,
                (ff * front * std::cos(steer) - fr * rear) / inertia};
    }
};

static Problem problem;

static State advance(State state, const State &rate, double dt)
{
    for (size_t i = 0; i < state.size(); i++)
        state[i] += dt * rate[i];
    return state;
}

// The controls are corrections to a lane-keeping and a speed-holding feedback.
static double run_cost(const double *controls, const Problem *p)
{
    State car{0, 0.3, 0, p->speed, 0, 0};
    double cost = 0, last_steer = 0;
    for (int k = 0; k < p->horizon; k++) {
        double steer =
            std::clamp(controls[2 * k] - 0.05 * car[Offset] - 0.5 * car[Heading], -0.4, 0.4);
        double throttle = std::tanh(controls[2 * k + 1] + 0.2 * (p->speed - car[Forward]));
        State middle = advance(car, p->rate(car, steer, throttle), p->dt / 2);
        car = advance(car, p->rate(middle, steer, throttle), p->dt);
        double outside = std::max(std::abs(car[Offset]) - p->half_width, 0.0);
        double slip = std::atan2(car[Sideways], car[Forward]);
        cost += 10 * outside * outside + 5 * slip * slip + 0.01 * throttle * throttle;
        cost += 20 * std::pow(steer - last_steer, 2);
        last_steer = steer;
    }
    return cost - car[Distance];
}

size_t bench_setup(int large)
{
    problem.horizon = large ? 12000 : 45;
    for (double s = 0; s < 20 + 0.4 * problem.horizon; s += bench_random(2, 6)) {
        problem.station.push_back(s);
        problem.curvature.push_back(0.04 * std::sin(s / 25) + bench_random(-0.01, 0.01));
    }
    return 2 * problem.horizon;
}

void bench_input(double *x)
{
    for (int k = 0; k < problem.horizon; k++) {
        x[2 * k] = bench_random(-0.02, 0.02);
        x[2 * k + 1] = bench_random(0, 0.5);
    }
}

double bench_primal(const double *x)
{
    return run_cost(x, &problem);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(run_cost, enzyme_dup, x, dx, enzyme_const, &problem);
}
