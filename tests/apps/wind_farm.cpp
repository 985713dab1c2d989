// A wind farm's yearly energy from its layout, with wakes. Wind directions are shared out among
// threads.
// FLAGS: -std=c++20 -pthread
#include "both_modes.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <complex>
#include <mutex>
#include <numbers>
#include <thread>
#include <vector>

using Place = std::complex<double>;

class Curve
{
  public:
    Curve(std::initializer_list<std::pair<double, double>> points) : points_(points)
    {
    }

    double operator()(double at) const
    {
        auto next = std::ranges::upper_bound(points_, at, {}, &std::pair<double, double>::first);
        if (next == points_.begin() || next == points_.end())
            return 0;
        auto [x0, y0] = next[-1];
        auto [x1, y1] = *next;
        return std::lerp(y0, y1, (at - x0) / (x1 - x0));
    }

  private:
    std::vector<std::pair<double, double>> points_;
};

static const Curve power{{3, 0}, {6, 0.4}, {9, 1.5}, {12, 2.9}, {25, 3}};
static const Curve thrust{{3, 0.85}, {9, 0.78}, {14, 0.35}, {25, 0.1}};

struct Turbine {
    Place place;
    double diameter, speed = 0;
};

struct Sector {
    double bearing, frequency, scale;
};

static double deficit(const Turbine &upwind, const Turbine &here, double growth)
{
    const Place apart = (here.place - upwind.place) / upwind.diameter;
    const double width = growth * apart.real() + 0.36;
    const double centre = 1 - std::sqrt(1 - thrust(upwind.speed) / (8 * width * width));
    return centre * std::exp(-apart.imag() * apart.imag() / (2 * width * width));
}

static double output(std::vector<Turbine> farm, double bearing, double wind, double growth)
{
    for (auto &turbine : farm)
        turbine.place *= std::polar(1.0, -bearing);
    std::ranges::sort(farm, {}, [](const Turbine &t) { return t.place.real(); });
    double total = 0;
    for (auto here = farm.begin(); here != farm.end(); ++here) {
        here->speed = wind;
        for (auto upwind = farm.begin(); upwind != here; ++upwind)
            here->speed *= 1 - deficit(*upwind, *here, growth);
        total += power(here->speed) * here->diameter * here->diameter;
    }
    return total;
}

static double sector_energy(const std::vector<Turbine> &farm, const Sector &sector, double growth)
{
    auto exceeds = [&](double wind) { return std::exp(-std::pow(wind / sector.scale, 2.1)); };
    double sum = 0;
    for (double wind = 4.5; wind < 17; wind += 3.1)
        sum += (exceeds(wind - 1.55) - exceeds(wind + 1.55)) *
               output(farm, sector.bearing, wind, growth);
    return sector.frequency * sum;
}

static double yearly_energy(double *p)
{
    const auto began = std::chrono::steady_clock::now();
    std::vector<Turbine> farm;
    for (int i = 0; i < 5; i++)
        farm.push_back({{p[0] * (i % 3) + p[2] * (i / 3), p[1] * (i / 3) + 0.1 * i}, p[3]});
    std::array<Sector, 8> rose;
    for (size_t k = 0; k < rose.size(); k++) {
        const double bearing = 2 * std::numbers::pi * k / rose.size() + 0.05;
        rose[k] = {bearing, (1 + 0.5 * std::cos(bearing)) / rose.size(), p[5] + std::sin(bearing)};
    }

    std::atomic<size_t> next{0};
    std::mutex guard;
    double total = 0;
    std::vector<std::thread> workers;
    for (int i = 0; i < 3; i++)
        workers.emplace_back([&] {
            for (size_t k; (k = next++) < rose.size();) {
                const double energy = sector_energy(farm, rose[k], p[4]);
                const std::lock_guard lock(guard);
                total += energy;
            }
        });
    for (auto &worker : workers)
        worker.join();

    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    printf("%.3f GWh, found in %.1e s\n", 8.76 * total, took.count());
    return 8.76 * total;
}

int main()
{
    double x[] = {4.3, 3.7, 1.2, 1.05, 0.04, 8.6};
    CHECK_BOTH_MODES(yearly_energy, x, 6);
}
