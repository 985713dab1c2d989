// A virtual call with an active argument on an enzyme_const object whose class is chosen at run
// time.
#include "check.h"

extern "C" void __enzyme_autodiff(void *, ...);

constexpr int N = 5;

struct Potential {
    virtual double energy(double r) const = 0;
};

struct Spring : Potential {
    double stiffness = 3;
    double energy(double r) const override
    {
        return stiffness * r * r;
    }
};

struct Morse : Potential {
    double depth = 2;
    double energy(double r) const override
    {
        return depth * (1 - exp(-r)) * (1 - exp(-r));
    }
};

static double total(const Potential *potential, const double *x, int n)
{
    double sum = 0;
    for (int i = 1; i < n; i++)
        sum += potential->energy(x[i] - x[i - 1]);
    return sum;
}

static volatile int count = N;
static const Potential *volatile chosen;
static double primal(double *x)
{
    return total(chosen, x, count);
}

int main()
{
    Spring spring;
    Morse morse;
    const Potential *potentials[] = {&spring, &morse};
    for (const Potential *potential : potentials) {
        double x[N], dx[N] = {0};
        check_fill(x, N, 0.5, 1.5, 23);
        chosen = potential;
        __enzyme_autodiff((void *)total, enzyme_const, chosen, enzyme_dup, x, dx, enzyme_const,
                          count);
        check_gradient(primal, x, dx, N);
    }
    return 0;
}
