// Cross-entropy of a small convolutional image classifier over a minibatch, from its weights.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { CLASSES = 10 };

static struct network {
    int batch, side, first, second, weights;
    double *images;
    int *labels;
} net;

// A 3 by 3 convolution without padding, then ReLU. Returns the weights that follow its own.
static const double *convolve(const double *w, const double *in, int from, int side, double *out,
                              int to)
{
    int inner = side - 2;
    const double *bias = w + to * from * 9;
    for (int o = 0; o < to; o++)
        for (int y = 0; y < inner; y++)
            for (int x = 0; x < inner; x++) {
                double sum = bias[o];
                for (int c = 0; c < from; c++)
                    for (int j = 0; j < 3; j++)
                        for (int i = 0; i < 3; i++)
                            sum += w[((o * from + c) * 3 + j) * 3 + i] *
                                   in[(c * side + y + j) * side + x + i];
                out[(o * inner + y) * inner + x] = sum > 0 ? sum : 0;
            }
    return bias + to;
}

static void max_pool(const double *in, int channels, int side, double *out)
{
    for (int row = 0; row < channels * side; row += 2)
        for (int x = 0; x < side; x += 2) {
            const double *p = in + row * side + x;
            *out++ = fmax(fmax(p[0], p[1]), fmax(p[side], p[side + 1]));
        }
}

static double loss(const double *weights, const struct network *n)
{
    int wide = n->side - 2, half = wide / 2, features = n->second * (half - 2) * (half - 2);
    double *a = malloc(n->first * wide * wide * sizeof *a);
    double *b = malloc(n->first * half * half * sizeof *b);
    double *c = malloc(features * sizeof *c), total = 0;
    for (int s = 0; s < n->batch; s++) {
        const double *w =
            convolve(weights, n->images + s * n->side * n->side, 1, n->side, a, n->first);
        max_pool(a, n->first, wide, b);
        w = convolve(w, b, n->first, half, c, n->second);
        double logit[CLASSES], top = -INFINITY, sum = 0;
        for (int k = 0; k < CLASSES; k++) {
            logit[k] = *w++;
            for (int f = 0; f < features; f++)
                logit[k] += *w++ * c[f];
            top = fmax(top, logit[k]);
        }
        for (int k = 0; k < CLASSES; k++)
            sum += exp(logit[k] - top);
        total += top + log(sum) - logit[n->labels[s]];
    }
    free(a);
    free(b);
    free(c);
    return total / n->batch;
}

size_t bench_setup(int large)
{
    net = large ? (struct network){32, 28, 8, 16} : (struct network){2, 14, 4, 6};
    int pixels = net.batch * net.side * net.side, last = net.side / 2 - 3;
    net.images = malloc(pixels * sizeof(double));
    net.labels = malloc(net.batch * sizeof(int));
    for (int i = 0; i < pixels; i++)
        net.images[i] = bench_random(0, 1);
    for (int s = 0; s < net.batch; s++)
        net.labels[s] = (int)bench_random(0, CLASSES);
    net.weights = 10 * net.first + (9 * net.first + 1) * net.second +
                  CLASSES * (net.second * last * last + 1);
    return net.weights;
}

void bench_input(double *x)
{
    for (int i = 0; i < net.weights; i++)
        x[i] = bench_random(-0.25, 0.25);
}

double bench_primal(const double *x)
{
    return loss(x, &net);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(loss, enzyme_dup, x, dx, enzyme_const, &net);
}
