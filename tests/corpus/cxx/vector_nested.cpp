// A ragged vector of vectors, each row computed from the one above.
#include "check.h"

#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 6;

static double pascal(const double *x, int n)
{
    std::vector<std::vector<double>> rows(n);
    for (int i = 0; i < n; i++) {
        rows[i].resize(i + 1, x[i]);
        for (int j = 1; j < i; j++)
            rows[i][j] = rows[i - 1][j - 1] * sin(rows[i - 1][j]) + x[j];
    }
    return rows[n - 1][n / 2] * rows[n - 1][1];
}

static volatile int count = N;
static double primal(double *x)
{
    return pascal(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 75);
    __enzyme_autodiff((void *)pascal, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
