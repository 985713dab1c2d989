// A solver calls back through a function pointer, handing active data on through a void pointer.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 5 };

typedef double (*Slope)(double y, const void *context);
typedef struct {
    double rate, capacity;
} Logistic;

static double decay(double y, const void *context)
{
    return -*(const double *)context * y * y;
}

static double logistic(double y, const void *context)
{
    const Logistic *p = context;
    return p->rate * y * (1 - y / p->capacity);
}

__attribute__((noinline)) static double midpoint(Slope slope, const void *context, double y,
                                                 int steps)
{
    for (int i = 0; i < steps; i++)
        y += slope(y + slope(y, context) / (2 * steps), context) / steps;
    return y;
}

static double trajectories(const double *x, int n)
{
    Logistic parameters = {x[0], 2 * x[1]};
    return midpoint(logistic, &parameters, x[2], n) * midpoint(decay, &x[3], x[4], n);
}

static volatile int count = N;
static double primal(double *x)
{
    return trajectories(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 69);
    __enzyme_autodiff((void *)trajectories, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
