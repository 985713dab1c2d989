// Squared distance between a complex signal's amplitude spectrum, by in-place radix-2 FFT, and a
// target.
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int length;
static double *twiddles, *amplitudes;

static void swap(double *a, double *b)
{
    double kept = *a;
    *a = *b;
    *b = kept;
}

// Real and imaginary parts are interleaved; root[k] is exp(-2 pi i k / n).
static void transform(double *restrict z, const double *restrict root, int n)
{
    for (int i = 0, mirror = 0; i < n - 1; i++) {
        if (i < mirror) {
            swap(z + 2 * i, z + 2 * mirror);
            swap(z + 2 * i + 1, z + 2 * mirror + 1);
        }
        int bit = n / 2;
        while (mirror & bit) {
            mirror -= bit;
            bit /= 2;
        }
        mirror += bit;
    }
    for (int half = 1; half < n; half *= 2) {
        int stride = n / (2 * half);
        for (int start = 0; start < n; start += 2 * half)
            for (int k = 0; k < half; k++) {
                const double *w = root + 2 * k * stride;
                double *a = z + 2 * (start + k), *b = a + 2 * half;
                double re = w[0] * b[0] - w[1] * b[1], im = w[0] * b[1] + w[1] * b[0];
                b[0] = a[0] - re;
                b[1] = a[1] - im;
                a[0] += re;
                a[1] += im;
            }
    }
}

static double spectral_loss(const double *restrict signal, const double *restrict root,
                            const double *restrict target, int n)
{
    double *z = malloc(2 * n * sizeof *z), total = 0;
    memcpy(z, signal, 2 * n * sizeof *z);
    transform(z, root, n);
    for (int k = 0; k < n; k++) {
        double gap = sqrt((z[2 * k] * z[2 * k] + z[2 * k + 1] * z[2 * k + 1]) / n) - target[k];
        total += gap * gap;
    }
    free(z);
    return total;
}

size_t bench_setup(int large)
{
    length = large ? 1 << 18 : 1 << 10;
    twiddles = malloc(length * sizeof *twiddles);
    amplitudes = malloc(length * sizeof *amplitudes);
    for (int k = 0; k < length / 2; k++) {
        twiddles[2 * k] = cos(2 * M_PI * k / length);
        twiddles[2 * k + 1] = -sin(2 * M_PI * k / length);
    }
    for (int k = 0; k < length; k++)
        amplitudes[k] = bench_random(0, 1);
    return 2 * length;
}

void bench_input(double *x)
{
    for (int i = 0; i < 2 * length; i++)
        x[i] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    return spectral_loss(x, twiddles, amplitudes, length);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(spectral_loss, enzyme_dup, x, dx, enzyme_const, twiddles, enzyme_const,
                  amplitudes, enzyme_const, length);
}
