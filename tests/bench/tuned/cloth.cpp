// The sag of a cloth of masses and springs after damped time steps, from the springs' stiffnesses.
#include "bench.h"

#include <cmath>
#include <vector>

struct Vec {
    double x, y, z;

    Vec operator+(Vec o) const
    {
        return {x + o.x, y + o.y, z + o.z};
    }

    Vec operator-(Vec o) const
    {
        return {x - o.x, y - o.y, z - o.z};
    }

    Vec operator*(double k) const
    {
        return {k * x, k * y, k * z};
    }

    double norm() const
    {
        return std::sqrt(x * x + y * y + z * z);
    }
};

struct Spring {
    int a, b;
};

static int side, steps;
static std::vector<Spring> weave;

static double sag(const double *stiffness, const std::vector<Spring> *springs, int n, int count)
{
    const double dt = 0.02;
    std::vector<Vec> position(n * n), velocity(n * n);
    for (int i = 0; i < n * n; i++)
        position[i] = {1.05 * (i % n), 1.05 * (i / n), 0};
    for (int step = 0; step < count; step++) {
        for (size_t s = 0; s < springs->size(); s++) {
            auto [a, b] = (*springs)[s];
            Vec along = position[b] - position[a],
                impulse = along * (dt * stiffness[s] * (1 - 1 / along.norm()));
            velocity[a] = velocity[a] + impulse;
            velocity[b] = velocity[b] - impulse;
        }
        for (int i = n; i < n * n; i++) {
            velocity[i] = velocity[i] * 0.97 + Vec{0, 0, -dt};
            position[i] = position[i] + velocity[i] * dt;
        }
    }
    double total = 0;
    for (const Vec &p : position)
        total += p.z * p.z;
    return total;
}

size_t bench_setup(int large)
{
    side = large ? 48 : 8;
    steps = large ? 200 : 40;
    for (int i = 0; i < side * side; i++) {
        if (i % side)
            weave.push_back({i - 1, i});
        if (i >= side)
            weave.push_back({i - side, i});
    }
    return weave.size();
}

void bench_input(double *x)
{
    for (size_t i = 0; i < weave.size(); i++)
        x[i] = bench_random(20, 40);
}

double bench_primal(const double *x)
{
    return sag(x, &weave, side, steps);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(sag, enzyme_dup, x, dx, enzyme_const, &weave, enzyme_const, side, enzyme_const,
                  steps);
}
