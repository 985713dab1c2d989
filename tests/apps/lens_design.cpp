// The blur of a camera lens. Surfaces are cloned from prototypes, rays that miss throw, and
// settings come from a dictionary of any type.
// FLAGS: -std=c++17
#include "both_modes.h"

#include <algorithm>
#include <any>
#include <iterator>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <valarray>
#include <vector>

using Vector = std::valarray<double>;

struct Ray {
    Vector place, direction;
    double wavelength, index = 1;
};

struct Vignetted : std::runtime_error {
    Vignetted(const std::string &where, double height)
        : std::runtime_error("ray lost at " + where), height(height)
    {
    }
    double height;
};

class Surface
{
  public:
    explicit Surface(std::string name) : name_(std::move(name))
    {
    }
    virtual ~Surface() = default;
    virtual std::unique_ptr<Surface> clone() const = 0;
    virtual void pass(Ray &ray) const = 0;
    double z = 0;

  protected:
    std::string name_;
};

template <class Derived> struct Cloneable : Surface {
    using Surface::Surface;
    std::unique_ptr<Surface> clone() const override
    {
        return std::make_unique<Derived>(static_cast<const Derived &>(*this));
    }
};

struct Stop : Cloneable<Stop> {
    Stop(double radius) : Cloneable("the aperture stop"), radius(radius)
    {
    }
    void pass(Ray &ray) const override
    {
        ray.place += ray.direction * ((z - ray.place[2]) / ray.direction[2]);
        if (double height = std::hypot(ray.place[0], ray.place[1]); height > radius)
            throw Vignetted(name_, height - radius);
    }
    double radius;
};

struct Sphere : Cloneable<Sphere> {
    Sphere(double curvature, std::vector<double> cauchy)
        : Cloneable("a sphere"), curvature(curvature), cauchy(std::move(cauchy))
    {
    }
    void pass(Ray &ray) const override
    {
        const Vector axis{0, 0, 1}, start = ray.place - z * axis;
        const double f = curvature * (start * start).sum() - 2 * start[2];
        const double g = ray.direction[2] - curvature * (start * ray.direction).sum();
        const double cosine = std::sqrt(g * g - curvature * f);
        ray.place += ray.direction * (f / (g + cosine));
        const double index =
            std::accumulate(cauchy.rbegin(), cauchy.rend(), 0.0, [&](double sum, double term) {
                return sum / (ray.wavelength * ray.wavelength) + term;
            });
        const double ratio = std::exchange(ray.index, index) / index;
        const double bend = std::sqrt(1 - ratio * ratio * (1 - cosine * cosine)) - ratio * cosine;
        ray.direction = ratio * ray.direction + bend * (axis - curvature * (ray.place - z * axis));
    }
    double curvature;
    std::vector<double> cauchy;
};

struct Lens {
    std::vector<std::unique_ptr<Surface>> surfaces;
    double length = 0;

    Lens &add(const Surface &prototype, double gap)
    {
        surfaces.push_back(prototype.clone());
        surfaces.back()->z = std::exchange(length, length + gap);
        return *this;
    }
};

static double blur(double *p)
{
    std::unordered_map<std::string, std::any> settings{
        {"wavelengths", std::vector{0.48, 0.65}}, {"field", 0.1 * p[4]}, {"rays", 5}};
    Lens lens;
    lens.add(Sphere(0.1 * p[0], {1.5, 0.004}), 0.6)
        .add(Sphere(-0.1 * p[1], {1.6, 0.01 * p[2]}), 0.3)
        .add(Sphere(-0.03, {1}), 0.5)
        .add(Stop(0.75), p[3])
        .add(Stop(50), 0);
    const double field = std::any_cast<double>(settings["field"]);
    std::vector<Vector> hits;
    double penalty = 0;
    for (double wavelength : std::any_cast<const std::vector<double> &>(settings["wavelengths"]))
        for (int i = 0; i < std::any_cast<int>(settings["rays"]); i++) {
            Ray ray{{0.1 * i, 0.2 * i, -1}, {0, std::sin(field), std::cos(field)}, wavelength};
            try {
                for (const auto &surface : lens.surfaces)
                    surface->pass(ray);
                hits.emplace_back(ray.place[std::slice(0, 2, 1)]);
            } catch (const Vignetted &lost) {
                fprintf(stderr, "%s, by %.2f\n", lost.what(), lost.height);
                penalty += lost.height;
            }
        }
    Vector centre(2), spread(2);
    for (const auto &hit : hits)
        centre += hit / double(hits.size());
    for (const auto &hit : hits)
        spread += std::pow(hit - centre, 2.0);
    return std::sqrt(spread.sum() / hits.size()) + 0.1 * penalty;
}

int main()
{
    double x[] = {1.6, 2.2, 0.9, 8.5, 0.4};
    CHECK_BOTH_MODES(blur, x, 5);
}
