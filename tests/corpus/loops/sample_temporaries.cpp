// Each sample makes vectors of its own, and multiplies and swaps complex numbers.
// FLAGS: -march=native -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
// LEVELS: O2
#include "check.h"

#include <complex>
#include <vector>

void __enzyme_autodiff(void *, ...);
double __enzyme_fwddiff(void *, ...);

constexpr int SAMPLES = 45, TERMS = 4, N = SAMPLES + TERMS;

static double layers(const double *x, int samples, int terms)
{
    double total = 0;
    for (int p = 0; p < samples; p++) {
        std::vector<double> in(x, x + terms), out(terms);
        for (int j = 0; j < terms; j++)
            for (int i = 0; i < terms; i++)
                out[j] += in[i] * x[terms + p] / (1 + j + in[j] * in[j]);
        total += out[0] * out[terms - 1];
    }
    return total;
}

static double waves(const double *x, int samples, int terms)
{
    std::vector<std::complex<double>> z(samples, 1);
    for (int j = 0; j < terms; j++) {
        for (int p = 0; p < samples; p++)
            z[p] *= std::complex<double>(x[j], x[terms + p]);
        for (int p = 0; p + j < samples; p += 3)
            std::swap(z[p], z[p + j]);
    }
    double total = 0;
    for (int p = 0; p < samples; p++)
        total += p * z[p].real() + z[p].imag();
    return total;
}

static volatile int samples = SAMPLES, terms = TERMS;

template <double (*f)(const double *, int, int)> static void check()
{
    double x[N], dx[N] = {}, along[N] = {};
    check_fill(x, N, 0.2, 1, 4);
    __enzyme_autodiff((void *)f, enzyme_dup, x, dx, enzyme_const, samples, enzyme_const, terms);
    check_gradient([](double *at) { return f(at, samples, terms); }, x, dx, N);
    along[1] = along[N - 1] = 1;
    check_close("slope",
                __enzyme_fwddiff((void *)f, enzyme_dup, x, along, enzyme_const, samples,
                                 enzyme_const, terms),
                dx[1] + dx[N - 1], 1e-10);
}

int main()
{
    check<layers>();
    check<waves>();
}
