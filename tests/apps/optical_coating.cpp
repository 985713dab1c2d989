// The reflectance of a stack of thin films over a spectrum, by complex transfer matrices, with
// materials behind a virtual interface and a report written to a stream.
#include "check.h"

#include <algorithm>
#include <array>
#include <complex>
#include <iomanip>
#include <list>
#include <memory>
#include <sstream>
#include <valarray>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

namespace
{

constexpr int INPUTS = 8;

using Complex = std::complex<double>;
using Transfer = std::array<Complex, 4>;

Transfer operator*(const Transfer &a, const Transfer &b)
{
    return {a[0] * b[0] + a[1] * b[2], a[0] * b[1] + a[1] * b[3], a[2] * b[0] + a[3] * b[2],
            a[2] * b[1] + a[3] * b[3]};
}

struct Material {
    virtual ~Material() = default;
    virtual Complex index(double wavelength) const = 0;
};

struct Glass : Material {
    double base, dispersion;

    Glass(double base, double dispersion) : base(base), dispersion(dispersion)
    {
    }

    Complex index(double wavelength) const override
    {
        return base + dispersion / (wavelength * wavelength);
    }
};

struct Metal : Material {
    double plasma, damping;

    Metal(double plasma, double damping) : plasma(plasma), damping(damping)
    {
    }

    Complex index(double wavelength) const override
    {
        double frequency = 1 / wavelength;
        return std::sqrt(1.0 - plasma * plasma / (frequency * Complex(frequency, damping)));
    }
};

struct Tabulated : Material {
    std::vector<std::pair<double, Complex>> rows;

    Complex index(double wavelength) const override
    {
        auto above = std::partition_point(rows.begin() + 1, rows.end() - 1,
                                          [&](const auto &row) { return row.first < wavelength; });
        auto below = std::prev(above);
        double t = (wavelength - below->first) / (above->first - below->first);
        return (1 - t) * below->second + t * above->second;
    }
};

struct Film {
    std::shared_ptr<const Material> material;
    double thickness;
};

double reflectance(const std::list<Film> &stack, const Material &substrate, double wavelength,
                   double angle)
{
    const Complex i(0, 1);
    auto admittance = [&](const Material &m) {
        return std::sqrt(std::pow(m.index(wavelength), 2) - std::pow(std::sin(angle), 2));
    };
    Transfer total = {1, 0, 0, 1};
    for (const Film &film : stack) {
        Complex y = admittance(*film.material), phase = 2 * M_PI * film.thickness / wavelength * y;
        total = total * Transfer{std::cos(phase), -i * std::sin(phase) / y,
                                 -i * y * std::sin(phase), std::cos(phase)};
    }
    Complex y = admittance(substrate), b = total[0] + total[1] * y, c = total[2] + total[3] * y;
    return std::norm((std::cos(angle) * b - c) / (std::cos(angle) * b + c));
}

double glare(const double *p, std::ostream &report)
{
    auto high = std::make_shared<Glass>(p[0], 0.03), low = std::make_shared<Glass>(1.38, 0.004);
    std::list<Film> stack = {{high, p[1]}, {low, p[2]}, {high, p[3]}};
    stack.insert(std::next(stack.begin()), {std::make_shared<Metal>(p[4], p[5]), 0.008});
    stack.push_front({low, p[6]});
    Tabulated substrate;
    substrate.rows = {{0.35, {1.54, 0.002}}, {0.52, {1.52, 0.001}}, {0.8, {1.51, 0}}};

    std::valarray<double> wavelengths = {0.42, 0.48, 0.55, 0.61, 0.68},
                          spectrum(wavelengths.size());
    for (size_t k = 0; k < spectrum.size(); k++)
        spectrum[k] = reflectance(stack, substrate, wavelengths[k], p[7]);
    std::valarray<double> eye = std::exp(-std::pow((wavelengths - 0.555) / 0.08, 2.0));
    report << "peak reflectance " << std::fixed << std::setprecision(3) << spectrum.max() << '\n';
    return (spectrum * eye).sum() / eye.sum() + 0.1 * spectrum.max();
}

double primal(double *x)
{
    std::ostringstream report;
    return glare(x, report);
}

} // namespace

int main()
{
    double x[INPUTS] = {2.1, 0.03, 0.04, 0.02, 6, 0.3, 0.09, 0.4}, dx[INPUTS] = {};
    std::ostringstream report, expected;
    __enzyme_autodiff((void *)glare, enzyme_dup, x, dx, enzyme_const,
                      static_cast<std::ostream *>(&report));
    glare(x, expected);
    check_close("the report is written once", report.str() == expected.str(), 1, 0);
    check_gradient_within(primal, x, dx, INPUTS, 1e-5, 1e-6);
    return 0;
}
