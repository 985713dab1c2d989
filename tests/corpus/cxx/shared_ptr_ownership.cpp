// An active object with two shared_ptr owners: reference counts sit beside its doubles.
#include "check.h"

#include <memory>

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 6;

struct Body {
    double position, velocity;
};

__attribute__((noinline)) static void kick(std::shared_ptr<Body> body, double force)
{
    body->velocity += force * cos(body->position);
    body->position += 0.2 * body->velocity;
}

static double shared(const double *x, int n)
{
    auto first = std::make_shared<Body>(Body{x[0], x[1]});
    auto second = first;
    for (int i = 2; i < n; i++)
        kick(i & 1 ? first : second, x[i]);
    first.reset();
    return second->position * second->velocity * second.use_count();
}

static volatile int count = N;
static double primal(double *x)
{
    return shared(x, count);
}

int main()
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 27);
    __enzyme_autodiff((void *)shared, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
