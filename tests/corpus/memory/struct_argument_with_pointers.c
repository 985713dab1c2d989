// An enzyme_dup struct with a size, a scalar and an array pointer; its shadow points at the shadow
// array.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 5 };

typedef struct {
    int size;
    double bias;
    double *weights;
} Model;

static double output(const Model *model)
{
    double value = model->bias;
    for (int i = 0; i < model->size; i++)
        value = tanh(value * model->weights[i]) + model->bias;
    return value;
}

static volatile int count = N - 1;
static double primal(double *x)
{
    return output(&(Model){count, x[0], x + 1});
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.2, 0.9, 31);
    Model model = {count, x[0], x + 1}, shadow = {count, 0, dx + 1};
    __enzyme_autodiff((void *)output, enzyme_dup, &model, &shadow);
    dx[0] = shadow.bias;
    check_gradient(primal, x, dx, N);
    return 0;
}
