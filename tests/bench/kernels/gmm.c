// Log-likelihood of points under a Gaussian mixture whose precisions are given by triangular
// factors.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static int dims, components, count;
static double *points;

static double log_sum_exp(const double *v, int n)
{
    double top = v[0], sum = 0;
    for (int i = 1; i < n; i++)
        if (v[i] > top)
            top = v[i];
    for (int i = 0; i < n; i++)
        sum += exp(v[i] - top);
    return top + log(sum);
}

// theta holds k logits, k means, k log-diagonals, then k strict lower triangles packed by rows.
static double log_likelihood(const double *theta, const double *data, int d, int k, int n)
{
    int packed = d * (d - 1) / 2;
    const double *logit = theta, *mean = logit + k, *log_diag = mean + k * d,
                 *lower = log_diag + k * d;
    double *diag = malloc(k * d * sizeof *diag), *offset = malloc(k * sizeof *offset);
    double *centred = malloc(d * sizeof *centred), *score = malloc(k * sizeof *score);

    for (int c = 0; c < k; c++) {
        double log_det = 0;
        for (int i = 0; i < d; i++) {
            log_det += log_diag[c * d + i];
            diag[c * d + i] = exp(log_diag[c * d + i]);
        }
        offset[c] = logit[c] + log_det;
    }

    double total = 0;
    for (int p = 0; p < n; p++) {
        for (int c = 0; c < k; c++) {
            for (int i = 0; i < d; i++)
                centred[i] = data[p * d + i] - mean[c * d + i];
            double distance = 0;
            for (int i = 0; i < d; i++) {
                const double *row = lower + c * packed + i * (i - 1) / 2;
                double z = diag[c * d + i] * centred[i];
                for (int j = 0; j < i; j++)
                    z += row[j] * centred[j];
                distance += z * z;
            }
            score[c] = offset[c] - 0.5 * distance;
        }
        total += log_sum_exp(score, k);
    }

    free(diag);
    free(offset);
    free(centred);
    free(score);
    return total - n * (log_sum_exp(logit, k) + 0.5 * d * log(2 * M_PI));
}

static size_t inputs(void)
{
    return components * (1 + 2 * dims + dims * (dims - 1) / 2);
}

size_t bench_setup(int large)
{
    dims = large ? 20 : 4;
    components = large ? 25 : 5;
    count = large ? 2200 : 200;
    points = malloc(count * dims * sizeof *points);
    for (int i = 0; i < count * dims; i++)
        points[i] = bench_random(-1, 1);
    return inputs();
}

void bench_input(double *x)
{
    for (size_t i = 0; i < inputs(); i++)
        x[i] = bench_random(-0.4, 0.4);
}

double bench_primal(const double *x)
{
    return log_likelihood(x, points, dims, components, count);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(log_likelihood, enzyme_dup, x, dx, enzyme_const, points, enzyme_const, dims,
                  enzyme_const, components, enzyme_const, count);
}
