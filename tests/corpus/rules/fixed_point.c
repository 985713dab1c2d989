// Fixed points against differences: a contraction that starts at its solution, with a scalar
// argument, scratch memory and a boundary that the step leaves alone; and Newton's iteration.
#include "both_modes.h"

void __enzyme_fixed_point(void *, ...);
extern int enzyme_fp_state, enzyme_fp_reduction;

enum { N = 6 };
static volatile int count = N;
static int steps;

static int relax(int64_t i, double *u, const double *source, double gain, int n)
{
    double *next = calloc(n, sizeof *next), change = 0;
    for (int k = 1; k < n - 1; k++) {
        next[k] += 0.4 * sin(u[k - 1]) + 0.4 * u[k + 1];
        next[k] += gain * source[k];
    }
    for (int k = 1; k < n - 1; k++) {
        change += fabs(next[k] - u[k]);
        u[k] = next[k];
    }
    free(next);
    steps++;
    return change > 1e-14 && i < 1000;
}

static double guess[N];

static double field(double *x)
{
    int n = count;
    double u[N], sum = 0;
    memcpy(u, guess, sizeof u);
    u[0] = x[0] * x[1];
    u[n - 1] = x[n - 1];
    __enzyme_fixed_point((void *)relax, enzyme_fp_state, u, sizeof u, u, x, x[0] + 1, n);
    for (int k = 0; k < n; k++)
        sum += sin(u[k]) * (k + 1);
    return sum;
}

static double root;

static int newton(int64_t i, const double *square)
{
    double step = (root * root - *square) / (2 * root);
    root -= step;
    return fabs(step) > 1e-14 && i < 100;
}

static double roots(double *x)
{
    double product = 1;
    for (int k = 0; k < count; k++) {
        root = 1 + x[0];
        __enzyme_fixed_point((void *)newton, enzyme_fp_state, &root, sizeof root,
                             enzyme_fp_reduction, 1e-28, &x[k]);
        product *= root;
    }
    return product;
}

int main(void)
{
    double x[N], unused[N] = {0};
    check_fill(x, N, 0.5, 1.5, 1);
    CHECK_BOTH_MODES(field, x, N);
    CHECK_BOTH_MODES(roots, x, N);

    steps = 0;
    field(x);
    int plain = steps;
    __enzyme_autodiff((void *)field, x, unused);
    check_close("steps of the gradient", steps - plain, plain, 0);

    guess[0] = x[0] * x[1];
    guess[N - 1] = x[N - 1];
    while (relax(0, guess, x, x[0] + 1, N))
        ;
    steps = 0;
    field(x);
    check_close("steps from the solution", steps, 1, 0);
    CHECK_BOTH_MODES(field, x, N);
    return 0;
}
