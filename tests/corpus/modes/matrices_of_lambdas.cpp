// The C++ Jacobians and Hessians, of lambdas and functions that use containers.
// FLAGS: -std=c++17
#include "check.h"

#include <adcc.h>
#include <vector>

static double spread(const double *x, const std::vector<double> &weights)
{
    std::vector<double> squares(x, x + weights.size());
    double sum = 0;
    for (double &square : squares)
        square *= square;
    for (size_t i = 0; i < weights.size(); i++)
        sum += weights[i] * squares[i];
    return sum * sum;
}

int main()
{
    enum { N = 10 };
    std::vector<double> weights(N);
    double x[N], v[N], y[N] = {}, product[N], matrix[N * N], sum = 0, shift = 0.5;
    check_fill(x, N, -1, 1, 1);
    check_fill(v, N, -1, 1, 2);
    check_fill(weights.data(), N, 1, 2, 3);
    for (int i = 0; i < N; i++)
        sum += weights[i] * x[i] * x[i];

    adcc::hessian(matrix, spread, x, N, weights);
    adcc::hvp(product, v, spread, x, N, weights);
    for (int i = 0; i < N; i++) {
        double want = 0;
        for (int j = 0; j < N; j++) {
            double entry =
                8 * weights[i] * x[i] * weights[j] * x[j] + (i == j) * 4 * sum * weights[i];
            check_close("Hessian", matrix[i * N + j], entry, 1e-12);
            want += entry * v[j];
        }
        check_close("product", product[i], want, 1e-12);
    }

    auto products = [&](const double *in, double *out, int count) {
        for (int i = 0; i < count; i++)
            out[i] = (in[i] + shift) * in[i + 1];
    };
    adcc::jacobian(matrix, products, x, N, y, N - 1, N - 1);
    for (int i = 0; i < N - 1; i++)
        for (int j = 0; j < N; j++)
            check_close("Jacobian", matrix[i * N + j],
                        j == i       ? x[i + 1]
                        : j == i + 1 ? x[i] + shift
                                     : 0,
                        1e-12);
    return 0;
}
