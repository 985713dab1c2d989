// Mean softmax cross-entropy of a dense two-layer tanh network over a minibatch.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

static int features, units, classes, batch;
static double *samples;
static int *labels;

// out = in * weight + bias, with weight stored as n rows of m.
static void dense(const double *restrict in, const double *restrict weight,
                  const double *restrict bias, double *restrict out, int rows, int n, int m)
{
    for (int r = 0; r < rows; r++) {
        for (int j = 0; j < m; j++)
            out[r * m + j] = bias[j];
        for (int i = 0; i < n; i++) {
            double a = in[r * n + i];
            for (int j = 0; j < m; j++)
                out[r * m + j] += a * weight[i * m + j];
        }
    }
}

static double loss(const double *restrict theta, const double *restrict data,
                   const int *restrict label, int rows, int n, int h, int k)
{
    const double *w1 = theta, *b1 = w1 + n * h, *w2 = b1 + h, *b2 = w2 + h * k;
    double *hidden = malloc(rows * h * sizeof *hidden), *logits = malloc(rows * k * sizeof *logits);
    dense(data, w1, b1, hidden, rows, n, h);
    for (int i = 0; i < rows * h; i++)
        hidden[i] = tanh(hidden[i]);
    dense(hidden, w2, b2, logits, rows, h, k);

    double total = 0;
    for (int r = 0; r < rows; r++) {
        const double *z = logits + r * k;
        double top = z[0], sum = 0;
        for (int j = 1; j < k; j++)
            top = fmax(top, z[j]);
        for (int j = 0; j < k; j++)
            sum += exp(z[j] - top);
        total += top + log(sum) - z[label[r]];
    }
    free(hidden);
    free(logits);
    return total / rows;
}

static size_t inputs(void)
{
    return (features + 1) * units + (units + 1) * classes;
}

size_t bench_setup(int large)
{
    features = large ? 400 : 24;
    units = large ? 256 : 32;
    classes = 10;
    batch = large ? 320 : 16;
    samples = malloc(batch * features * sizeof *samples);
    labels = malloc(batch * sizeof *labels);
    for (int i = 0; i < batch * features; i++)
        samples[i] = bench_random(-1, 1);
    for (int i = 0; i < batch; i++)
        labels[i] = (int)bench_random(0, classes);
    return inputs();
}

void bench_input(double *x)
{
    for (size_t i = 0; i < inputs(); i++)
        x[i] = bench_random(-2, 2) / sqrt(features);
}

double bench_primal(const double *x)
{
    return loss(x, samples, labels, batch, features, units, classes);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(loss, enzyme_dup, x, dx, enzyme_const, samples, enzyme_const, labels,
                  enzyme_const, batch, enzyme_const, features, enzyme_const, units, enzyme_const,
                  classes);
}
