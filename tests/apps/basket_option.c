// The Greeks of a small book of basket options, by Monte Carlo with correlated assets, antithetic
// paths, a generator of its own and a tail measure that sorts the outcomes.
#include "check.h"

#include <stdbool.h>

void __enzyme_autodiff(void *, ...);

enum { ASSETS = 3, DATES = 6, PATHS = 40 };

struct market {
    double spot[ASSETS], volatility[ASSETS], correlation, rate;
};

enum { INPUTS = sizeof(struct market) / sizeof(double) };

struct trade {
    char name[12];

    enum { ASIAN_CALL, LOOKBACK_PUT, WORST_OF } kind;

    float notional;
    double strike;
};

struct generator {
    uint64_t state;
    bool has_spare;
    double spare;
};

struct outcome {
    int path;
    double value;
};

static const struct trade book[] = {{"asian", ASIAN_CALL, 2.0f, 0.97},
                                    {"lookback", LOOKBACK_PUT, 0.5f, 1.05},
                                    {"worst-of", WORST_OF, -1.0f, 0.85}};

static double uniform(struct generator *g)
{
    g->state ^= g->state << 13;
    g->state ^= g->state >> 7;
    g->state ^= g->state << 17;

    union {
        uint64_t bits;
        double value;
    } pun = {g->state >> 12 | 0x3ff0000000000000u};

    return pun.value - 1;
}

static double gaussian(struct generator *g)
{
    if (g->has_spare) {
        g->has_spare = false;
        return g->spare;
    }
    double u, v, s;
    do {
        u = 2 * uniform(g) - 1;
        v = 2 * uniform(g) - 1;
        s = u * u + v * v;
    } while (s >= 1 || s == 0);
    s = sqrt(-2 * log(s) / s);
    g->spare = v * s;
    g->has_spare = true;
    return u * s;
}

static void factorise(double correlation, double l[ASSETS][ASSETS])
{
    for (int i = 0; i < ASSETS; i++)
        for (int j = 0; j <= i; j++) {
            double sum = i == j ? 1 : correlation;
            for (int k = 0; k < j; k++)
                sum -= l[i][k] * l[j][k];
            l[i][j] = i == j ? sqrt(sum) : sum / l[j][j];
        }
}

static double payoff(const struct trade *t, double path[][ASSETS])
{
    double average = 0, lowest = 1e30, worst = 1e30;
    for (int d = 1; d <= DATES; d++) {
        double basket = 0;
        for (int a = 0; a < ASSETS; a++)
            basket += path[d][a] / ASSETS;
        average += basket / DATES;
        if (basket < lowest)
            lowest = basket;
    }
    switch (t->kind) {
    case ASIAN_CALL:
        return fmax(average - t->strike, 0);
    case LOOKBACK_PUT:
        return fdim(t->strike, lowest);
    case WORST_OF:
        for (int a = 0; a < ASSETS; a++)
            worst = fmin(worst, path[DATES][a]);
        return worst > t->strike ? worst - t->strike : 0;
    }
    abort();
}

static int by_value(const void *a, const void *b)
{
    double left = ((const struct outcome *)a)->value, right = ((const struct outcome *)b)->value;
    return (left > right) - (left < right);
}

static double reserved_price(const double *quotes)
{
    struct market m;
    memcpy(&m, quotes, sizeof m);
    double l[ASSETS][ASSETS], dt = 1.0 / DATES, path[DATES + 1][ASSETS], price = 0;
    factorise(m.correlation, l);
    struct generator g = {.state = 20240229}, saved = g;
    struct outcome *outcomes = calloc(PATHS, sizeof *outcomes);
    for (int p = 0; p < PATHS; p++) {
        if (p % 2)
            g = saved;
        else
            saved = g;
        memcpy(path[0], m.spot, sizeof m.spot);
        for (int d = 1; d <= DATES; d++) {
            double z[ASSETS];
            for (int a = 0; a < ASSETS; a++) {
                z[a] = p % 2 ? -gaussian(&g) : gaussian(&g);
                double shock = 0, sigma = m.volatility[a];
                for (int k = 0; k <= a; k++)
                    shock += l[a][k] * z[k];
                path[d][a] = path[d - 1][a] *
                             exp((m.rate - sigma * sigma / 2) * dt + sigma * sqrt(dt) * shock);
            }
        }
        outcomes[p].path = p;
        for (size_t t = 0; t < sizeof book / sizeof *book; t++)
            outcomes[p].value += book[t].notional * payoff(&book[t], path);
        price += outcomes[p].value / PATHS;
    }
    qsort(outcomes, PATHS, sizeof *outcomes, by_value);
    for (int p = 0; p < PATHS / 10; p++)
        price += 0.1 * outcomes[p].value;
    free(outcomes);
    return exp(-m.rate) * price;
}

static double primal(double *x)
{
    return reserved_price(x);
}

int main(void)
{
    double x[INPUTS] = {1.0, 0.95, 1.08, 0.2, 0.31, 0.26, 0.4, 0.03}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)reserved_price, enzyme_dup, x, dx);
    check_gradient_within(primal, x, dx, INPUTS, 1e-6, 1e-6);
    return 0;
}
