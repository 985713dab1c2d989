// Next-step cross-entropy of a stacked LSTM with diagonal weights over a sequence.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

// A layer has input weights, recurrent weights and biases for each of its four gates.
enum { PER_LAYER = 12 };

static int width, layers, length;
static double *sequence;

static double sigmoid(double z)
{
    return 1 / (1 + exp(-z));
}

static void cell_step(const double *w, const double *in, double *hidden, double *cell, int n)
{
    const double *u = w + 4 * n, *b = w + 8 * n;
    for (int i = 0; i < n; i++) {
        double gate[4];
        for (int g = 0; g < 4; g++)
            gate[g] = w[g * n + i] * in[i] + u[g * n + i] * hidden[i] + b[g * n + i];
        cell[i] = sigmoid(gate[0]) * cell[i] + sigmoid(gate[1]) * tanh(gate[2]);
        hidden[i] = sigmoid(gate[3]) * tanh(cell[i]);
    }
}

static double loss(const double *theta, const double *data, int n, int depth, int steps)
{
    const double *out_weight = theta + depth * PER_LAYER * n, *out_bias = out_weight + n;
    double *hidden = calloc(depth * n, sizeof *hidden), *cell = calloc(depth * n, sizeof *cell);
    double total = 0;
    for (int t = 0; t < steps; t++) {
        cell_step(theta, data + t * n, hidden, cell, n);
        for (int l = 1; l < depth; l++)
            cell_step(theta + l * PER_LAYER * n, hidden + (l - 1) * n, hidden + l * n, cell + l * n,
                      n);
        const double *top = hidden + (depth - 1) * n, *target = data + (t + 1) * n;
        double partition = 0, match = 0;
        for (int i = 0; i < n; i++) {
            double logit = out_weight[i] * top[i] + out_bias[i];
            partition += exp(logit);
            match += target[i] * logit;
        }
        total += log(partition) - match;
    }
    free(hidden);
    free(cell);
    return total / steps;
}

static size_t inputs(void)
{
    return (layers * PER_LAYER + 2) * width;
}

size_t bench_setup(int large)
{
    width = large ? 64 : 12;
    layers = large ? 3 : 2;
    length = large ? 480 : 20;
    sequence = malloc((length + 1) * width * sizeof *sequence);
    for (int t = 0; t <= length; t++) {
        double *row = sequence + t * width, sum = 0;
        for (int i = 0; i < width; i++)
            sum += row[i] = exp(bench_random(-4, 4));
        for (int i = 0; i < width; i++)
            row[i] /= sum;
    }
    return inputs();
}

void bench_input(double *x)
{
    for (size_t i = 0; i < inputs(); i++)
        x[i] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    return loss(x, sequence, width, layers, length);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(loss, enzyme_dup, x, dx, enzyme_const, sequence, enzyme_const, width,
                  enzyme_const, layers, enzyme_const, length);
}
