// A recurrence over containers that are swapped, used again and freed, with constant data and a
// workspace that is a global.
// LINK: -lopenblas
// LEVELS: O0 O2
#include "check.h"

#include <cblas.h>
#include <vector>

template <typename... T> void __enzyme_autodiff(void *, T...);

enum { N = 4, STEPS = 3 };
static volatile int size = N;
double workspace[N];
static double inputs[STEPS * N];

static double run(const double *weights, const double *data, int n)
{
    std::vector<double> state(n, 0.5), next(n);
    for (int t = 0; t < STEPS; t++) {
        cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, weights, n, data + t * n, 1, 0, workspace,
                    1);
        cblas_dgemv(CblasRowMajor, CblasTrans, n, n, 1, weights, n, state.data(), 1, 1, workspace,
                    1);
        for (int i = 0; i < n; i++)
            next[i] = tanh(workspace[i]) * data[i];
        state.swap(next);
    }
    return cblas_ddot(n, state.data(), 1, state.data(), 1);
}

int main()
{
    double w[N * N], dw[N * N] = {};
    check_fill(w, N * N, -1, 1, 1);
    check_fill(inputs, STEPS * N, -1, 1, 2);
    __enzyme_autodiff((void *)run, w, dw, enzyme_const, inputs, size);
    check_gradient([](double *p) { return run(p, inputs, N); }, w, dw, N * N);
}
