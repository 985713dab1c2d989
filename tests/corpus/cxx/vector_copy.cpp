// Vectors copied, passed and returned by value, and assigned over one another.
#include "check.h"

#include <vector>

void __enzyme_autodiff(void *, ...);

constexpr int N = 7;

__attribute__((noinline)) static std::vector<double> advance(std::vector<double> state)
{
    const std::vector<double> old = state;
    for (size_t i = 0; i < state.size(); i++)
        state[i] += 0.3 * old[i] * cos(old[(i + 1) % old.size()]);
    return state;
}

static double stepped(const double *x, int n)
{
    std::vector<double> state(x, x + n), saved;
    for (int step = 0; step < 3; step++) {
        saved = state;
        state = advance(state);
    }
    return state.front() * saved.back() + state[n / 2];
}

static volatile int count = N;
static double primal(double *x)
{
    return stepped(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 46);
    __enzyme_autodiff((void *)stepped, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
