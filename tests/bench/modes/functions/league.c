// Sport: the log-likelihood of the goals in a season, from the teams' attack and defence.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

struct match {
    int home, away, scored, conceded;
};

static int teams, matches;
static struct match *season;

static double log_likelihood(const double *strength, const struct match *played, int n)
{
    double total = 0;
    for (const struct match *m = played; m < played + n; m++) {
        const double *home = strength + 2 * m->home, *away = strength + 2 * m->away;
        double scoring = 0.3 + home[0] - away[1], conceding = away[0] - home[1];
        total += m->scored * scoring - exp(scoring) + m->conceded * conceding - exp(conceding);
    }
    return total;
}

size_t bench_setup(int large)
{
    teams = large ? 500 : 20;
    matches = large ? 100000 : 380;
    season = malloc(matches * sizeof *season);
    for (int i = 0; i < matches; i++)
        season[i] = (struct match){i % teams, (int)bench_random(0, teams), (int)bench_random(0, 4),
                                   (int)bench_random(0, 3)};
    return 2 * teams;
}

void bench_input(double *x)
{
    for (int i = 0; i < 2 * teams; i++)
        x[i] = bench_random(-0.5, 0.5);
}

double bench_primal(const double *x)
{
    return log_likelihood(x, season, matches);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(log_likelihood, enzyme_dup, x, dx, enzyme_const, season, enzyme_const, matches);
}
