// Fixed points whose steps are not all one map. Each solves z = x + sin(z') / 2, where z' is the
// other element, from far away and from very near.
#include "both_modes.h"

void __enzyme_fixed_point(void *, ...);
extern int enzyme_fp_state, enzyme_checkpoint_region;

struct system {
    double z[2];
    long turn;
};

static double guess[2];

static double image(const double *z, const double *x, long k)
{
    return x[k] + sin(z[!k]) / 2;
}

static int unsolved(const double *z, const double *x)
{
    return fabs(z[0] - image(z, x, 0)) + fabs(z[1] - image(z, x, 1)) > 1e-13;
}

static int by_counter(long i, struct system *s, double *lagged, const double *x)
{
    s->z[i % 2] = image(s->z, x, i % 2);
    return unsolved(s->z, x) || i < 1;
}

static int by_memory(long i, struct system *s, double *lagged, const double *x)
{
    s->turn = !s->turn;
    s->z[s->turn] = image(s->z, x, s->turn);
    return unsolved(s->z, x) || i < 1;
}

static int tests_first(long i, struct system *s, double *lagged, const double *x)
{
    if (i && !unsolved(s->z, x))
        return 0;
    for (int k = 0; k < 2; k++)
        s->z[k] = image(s->z, x, k);
    return 1;
}

static int lags(long i, struct system *s, double *lagged, const double *x)
{
    s->z[0] = x[0] + sin(*lagged) / 2;
    *lagged = s->z[1] = image(s->z, x, 1);
    return unsolved(s->z, x) || i < 1;
}

#define SOLVER(step)                                                                               \
    static double solve_##step(double *x)                                                          \
    {                                                                                              \
        struct system s = {{guess[0], guess[1]}, 0};                                               \
        double lagged = guess[1];                                                                  \
        __enzyme_fixed_point((void *)step, enzyme_fp_state, s.z, sizeof s.z,                       \
                             enzyme_checkpoint_region, &s.turn, sizeof s.turn, &s, &lagged, x);    \
        return s.z[0] * s.z[1];                                                                    \
    }

SOLVER(by_counter)
SOLVER(by_memory)
SOLVER(tests_first)
SOLVER(lags)

int main(void)
{
    double x[] = {0.3, 0.8};
    CHECK_BOTH_MODES(solve_lags, x, 2);
    for (int near = 0; near < 2; near++) {
        CHECK_BOTH_MODES(solve_by_counter, x, 2);
        CHECK_BOTH_MODES(solve_by_memory, x, 2);
        CHECK_BOTH_MODES(solve_tests_first, x, 2);
        for (int i = 0; i < 100; i++)
            guess[i % 2] = image(guess, x, i % 2);
    }
    return 0;
}
