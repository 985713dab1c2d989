// A large struct passed by value, changed in the callee, and returned through a hidden pointer.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { N = 7 };

typedef struct {
    double position[2], velocity[2];
    int steps;
} State;

__attribute__((noinline)) static State step(State s, double dt)
{
    for (int k = 0; k < 2; k++) {
        s.velocity[k] -= dt * sin(s.position[k] * s.position[1 - k]);
        s.position[k] += dt * s.velocity[k];
    }
    s.steps++;
    return s;
}

static double flown(const double *x, int n)
{
    State start = {{x[0], x[1]}, {x[2], x[3]}, 0}, now = start;
    for (int i = 4; i < n; i++)
        now = step(now, 0.3 * x[i]);
    return now.steps * now.position[0] * start.velocity[1] + now.velocity[1];
}

static volatile int count = N;
static double primal(double *x)
{
    return flown(x, count);
}

int main(void)
{
    double x[N], dx[N] = {0};
    check_fill(x, N, 0.5, 1.5, 32);
    __enzyme_autodiff((void *)flown, enzyme_dup, x, dx, enzyme_const, count);
    check_gradient(primal, x, dx, N);
    return 0;
}
