// Error of an optical coating's reflectance, by transfer matrices, from its layers' thicknesses.
#include "bench.h"

#include <cmath>
#include <complex>
#include <vector>

using Complex = std::complex<double>;

struct Design {
    std::vector<double> index, wavelength, target;
};

static Design filter;

static double reflectance(const std::vector<double> &thickness, const std::vector<double> &index,
                          double wavelength)
{
    const double substrate = 1.52;
    const Complex i(0, 1);
    Complex electric = 1, magnetic = substrate;
    for (size_t k = 0; k < thickness.size(); k++) {
        double phase = 2 * M_PI * index[k] * thickness[k] / wavelength;
        double c = std::cos(phase), s = std::sin(phase);
        Complex above = c * electric + i * (s / index[k]) * magnetic;
        magnetic = i * (s * index[k]) * electric + c * magnetic;
        electric = above;
    }
    return std::norm(electric - magnetic) / std::norm(electric + magnetic);
}

static double merit(const double *x, const Design *design)
{
    std::vector<double> thickness(x, x + design->index.size());
    double total = 0;
    for (size_t w = 0; w < design->wavelength.size(); w++) {
        double error =
            reflectance(thickness, design->index, design->wavelength[w]) - design->target[w];
        total += error * error;
    }
    return total / design->wavelength.size();
}

size_t bench_setup(int large)
{
    int layers = large ? 80 : 10, samples = large ? 1500 : 40;
    for (int k = 0; k < layers; k++)
        filter.index.push_back(k % 2 ? 1.46 : 2.3);
    for (int w = 0; w < samples; w++) {
        filter.wavelength.push_back(0.4 + 0.4 * w / samples);
        filter.target.push_back(w < samples / 2);
    }
    return layers;
}

void bench_input(double *x)
{
    for (size_t k = 0; k < filter.index.size(); k++)
        x[k] = bench_random(0.1, 0.15) / filter.index[k];
}

double bench_primal(const double *x)
{
    return merit(x, &filter);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(merit, enzyme_dup, x, dx, enzyme_const, &filter);
}
