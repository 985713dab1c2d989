// Negative log-likelihood of fish stocks' catches at age, from their recruitment and fishing rates.
#include "bench.h"

#include <cmath>
#include <numeric>
#include <vector>

using Vector = std::vector<double>;

struct Stock {
    int years, ages;
    double natural_mortality;
    Vector weight, maturity, landings, survey;
    std::vector<Vector> sampled; // Fish aged, by year and age.
};

static std::vector<Stock> stocks;
static size_t parameters;

static double lognormal(double observed, double expected, double sd)
{
    return 0.5 * std::pow(std::log(observed / expected) / sd, 2) + std::log(sd);
}

// Six parameters for the stock come first, then each year's log-recruits and log-fishing rate.
static double assess(const Stock &s, const double *p)
{
    double half_age = 3 + p[0], slope = std::exp(p[1]), catchability = std::exp(p[2]);
    double alpha = std::exp(p[3]), beta = std::exp(p[4]), recruit_sd = std::exp(p[5]);
    const double *log_recruits = p + 6, *log_fishing = log_recruits + s.years;
    Vector selectivity(s.ages);
    std::vector<Vector> numbers(s.years + 1, Vector(s.ages));
    for (int a = 0; a < s.ages; a++) {
        selectivity[a] = 1 / (1 + std::exp(-slope * (a - half_age)));
        numbers[0][a] = std::exp(log_recruits[0] - s.natural_mortality * a);
    }
    double nll = 0;
    for (int y = 0; y < s.years; y++) {
        Vector &now = numbers[y], &next = numbers[y + 1], caught(s.ages);
        double fishing = std::exp(log_fishing[y]), spawners = 0;
        for (int a = 0; a < s.ages; a++) {
            double f = fishing * selectivity[a], z = f + s.natural_mortality;
            double survival = std::exp(-z);
            caught[a] = f / z * now[a] * (1 - survival);
            next[a + 1 < s.ages ? a + 1 : a] += now[a] * survival; // The last age is a plus group.
            spawners += now[a] * s.maturity[a] * s.weight[a];
        }
        double yield = std::inner_product(caught.begin(), caught.end(), s.weight.begin(), 0.0);
        double total = std::accumulate(caught.begin(), caught.end(), 0.0);
        nll += lognormal(s.landings[y], yield, 0.1);
        if (s.survey[y] > 0)
            nll += lognormal(s.survey[y], catchability * spawners, 0.3);
        for (int a = 0; a < s.ages; a++)
            if (s.sampled[y][a] > 0)
                nll -= s.sampled[y][a] * std::log(caught[a] / total);
        if (y + 1 < s.years) {
            next[0] = std::exp(log_recruits[y + 1]);
            nll += lognormal(next[0], alpha * spawners / (1 + beta * spawners), recruit_sd);
        }
    }
    return nll;
}

static void likelihood(const double *x, const std::vector<Stock> *all, double *nll)
{
    *nll = 0;
    for (const Stock &s : *all) {
        *nll += assess(s, x);
        x += 6 + 2 * s.years;
    }
}

size_t bench_setup(int large)
{
    stocks.resize(large ? 300 : 1);
    for (Stock &s : stocks) {
        s = {(int)bench_random(30, 60), (int)bench_random(8, 21), bench_random(0.1, 0.3)};
        for (int a = 0; a < s.ages; a++) {
            s.weight.push_back(5 * std::pow(1 - std::exp(-0.3 * (a + 1)), 3));
            s.maturity.push_back(1 / (1 + std::exp(4.0 - a)));
        }
        s.sampled.resize(s.years);
        for (Vector &sample : s.sampled) {
            s.landings.push_back(bench_random(0.5, 2));
            s.survey.push_back(bench_random(0, 1) < 0.7 ? bench_random(1, 4) : 0);
            for (int a = 0; a < s.ages; a++)
                sample.push_back(std::floor(bench_random(0, 30) * std::exp(-0.25 * a)));
        }
        parameters += 6 + 2 * s.years;
    }
    return parameters;
}

void bench_input(double *x)
{
    for (size_t i = 0; i < parameters; i++)
        x[i] = bench_random(-1.2, 0);
}

double bench_primal(const double *x)
{
    double nll;
    likelihood(x, &stocks, &nll);
    return nll;
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE_OUTPUT(likelihood, enzyme_dup, x, dx, enzyme_const, &stocks);
}
