// Second derivatives, in each pair of modes, of functions that copy their active arguments to and
// from a constant workspace, a vector of the caller's and a map.
#include "check.h"

#include <adcc.h>
#include <map>
#include <vector>

extern "C" double __enzyme_autodiff(void *, ...), __enzyme_fwddiff(void *, ...);

enum { N = 4 };
static volatile int length = N;
static std::vector<double> spare;

static double shuffled(double *x, std::vector<double> *work, int n)
{
    work->assign(x, x + n);
    for (int i = 0; i < n; i++)
        (i % 2 ? x : work->data())[i] = sin(x[i] * (*work)[n - 1 - i]);
    memcpy(x, work->data() + 2, sizeof *x * (n - 3));
    return x[0] * x[1] * (*work)[0];
}

static double binned(const double *x, int n)
{
    std::map<int, std::pair<double, double>> bins;
    for (int i = 0; i < n; i++)
        bins[i % 3] = {x[i], bins[i % 3].first * x[0] + x[i] * x[i]};
    double sum = 0;
    for (const auto &bin : bins)
        sum += bin.second.first * sin(bin.second.second);
    return sum;
}

static const double seeds[N] = {0.5, -1, 2, 0.25};

static double weighed(const double *x)
{
    return x[0] - 2 * x[1] + 3 * x[2] + 0.5 * x[3];
}

static double by_tangent(double *x)
{
    double dx[N];
    memcpy(dx, seeds, sizeof dx);
    return __enzyme_fwddiff((void *)shuffled, x, dx, enzyme_const, &spare, length) + weighed(dx);
}

static double by_adjoint(double *x)
{
    double dx[N];
    memcpy(dx, seeds, sizeof dx);
    __enzyme_autodiff((void *)shuffled, x, dx, enzyme_const, &spare, length);
    return weighed(dx);
}

template <double (*f)(double *)> static void check(const double *start)
{
    double x[N], gradient[N] = {}, slopes[N];
    __enzyme_autodiff((void *)f, memcpy(x, start, sizeof x), gradient);
    check_gradient(f, start, gradient, N);
    for (int i = 0; i < N; i++) {
        double dx[N] = {};
        dx[i] = 1;
        slopes[i] = __enzyme_fwddiff((void *)f, memcpy(x, start, sizeof x), dx);
    }
    check_gradient(f, start, slopes, N);
}

static int row;

static double partial(double *x)
{
    double dx[N] = {};
    __enzyme_autodiff((void *)binned, x, dx, length);
    return dx[row];
}

int main()
{
    double x[N], hessian[N][N];
    int n = length;
    spare.resize(N);
    check_fill(x, N, 0.2, 1, 1);
    check<by_tangent>(x);
    check<by_adjoint>(x);
    adcc::hessian(hessian[0], binned, x, n, n);
    for (row = 0; row < N; row++)
        check_gradient(partial, x, hessian[row], N);
}
