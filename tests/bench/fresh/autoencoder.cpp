// Negative evidence lower bound of a variational autoencoder on binary images, from its weights.
// Enzyme cannot differentiate Eigen's vector intrinsics.
// FLAGS: -I/usr/include/eigen3 -DEIGEN_DONT_VECTORIZE
#include "bench.h"

#include <Eigen/Dense>
#include <cmath>

using Eigen::ArrayXXd, Eigen::Map, Eigen::MatrixXd, Eigen::VectorXd;

// Each column is one example.
struct Batch {
    MatrixXd images, noise;
    int hidden;
};

static Batch batch;
static size_t weight_count;

// A view of one layer's part of the weights.
struct Dense {
    Map<const MatrixXd> weight;
    Map<const VectorXd> bias;

    Dense(const double *&next, int in, int out) : weight(next, out, in), bias(next + in * out, out)
    {
        next += (in + 1) * out;
    }

    MatrixXd operator()(const MatrixXd &input) const
    {
        MatrixXd output = weight.lazyProduct(input); // Enzyme cannot compile the plain product.
        output.colwise() += bias;
        return output;
    }
};

static MatrixXd relu(const MatrixXd &a)
{
    return a.cwiseMax(0.0);
}

static double cross_entropy(const MatrixXd &logits, const MatrixXd &targets)
{
    auto z = logits.array();
    return (z.max(0.0) - z * targets.array() + (-z.abs()).exp().log1p()).sum();
}

static double negative_elbo(const double *weights, const Batch *b)
{
    int pixels = b->images.rows(), latent = b->noise.rows();
    Dense encoder(weights, pixels, b->hidden);
    Dense to_mean(weights, b->hidden, latent), to_log_variance(weights, b->hidden, latent);
    Dense decoder(weights, latent, b->hidden), to_logits(weights, b->hidden, pixels);

    MatrixXd images = b->images, noise = b->noise; // Enzyme is wrong without these copies.
    MatrixXd features = relu(encoder(images));
    ArrayXXd mean = to_mean(features), log_variance = to_log_variance(features);
    MatrixXd code = mean + (0.5 * log_variance).exp() * noise.array();
    double reconstruction = cross_entropy(to_logits(relu(decoder(code))), images);
    double divergence = 0.5 * (mean.square() + log_variance.exp() - log_variance - 1).sum();
    return (reconstruction + divergence) / b->images.cols();
}

static double normal()
{
    double radius = std::sqrt(-2 * std::log(1 - bench_random(0, 1)));
    return radius * std::cos(bench_random(0, 2 * M_PI));
}

size_t bench_setup(int large)
{
    int pixels = large ? 196 : 36, latent = large ? 12 : 3, examples = large ? 192 : 12;
    int hidden = batch.hidden = large ? 80 : 14;
    batch.images = MatrixXd::NullaryExpr(pixels, examples,
                                         [] { return bench_random(0, 1) < 0.3 ? 1.0 : 0.0; });
    batch.noise = MatrixXd::NullaryExpr(latent, examples, [] { return normal(); });
    weight_count = (pixels + latent + 2) * hidden + (hidden + 1) * (2 * latent + pixels);
    return weight_count;
}

void bench_input(double *x)
{
    for (size_t i = 0; i < weight_count; i++)
        x[i] = normal() / std::sqrt(batch.images.rows());
}

double bench_primal(const double *x)
{
    return negative_elbo(x, &batch);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(negative_elbo, enzyme_dup, x, dx, enzyme_const, &batch);
}
