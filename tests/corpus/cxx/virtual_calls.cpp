// Virtual calls and virtual destructors on objects built inside the differentiated function.
#include "check.h"

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 6;

struct Layer {
    virtual ~Layer() = default;
    virtual double apply(double v) const = 0;
};

struct Scale : Layer {
    double gain;
    explicit Scale(double gain) : gain(gain)
    {
    }
    double apply(double v) const override
    {
        return gain * v + 0.1;
    }
};

struct Squash : Layer {
    double bias;
    explicit Squash(double bias) : bias(bias)
    {
    }
    double apply(double v) const override
    {
        return tanh(v - bias);
    }
};

__attribute__((noinline)) static Layer *make_layer(int kind, double parameter)
{
    if (kind & 1)
        return new Scale(parameter);
    return new Squash(parameter);
}

static double network(const double *x, int n)
{
    double value = x[0];
    for (int i = 1; i < n; i++) {
        Layer *layer = make_layer(i, x[i]);
        value = layer->apply(value);
        delete layer;
    }
    return value;
}

static volatile int count = N;
static double primal(double *x)
{
    return network(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 70);
    __enzyme_autodiff((void *)network, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
