// Likelihood of survey counts under an age-structured metapopulation model.
// LEVELS: O0
#include "check.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <functional>
#include <list>
#include <map>
#include <numeric>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Patch {
    std::string name;
    double east, north, quality;
    std::array<double, 3> ages;
    double total() const
    {
        return std::accumulate(ages.begin(), ages.end(), 0.0);
    }
};
using Process = std::function<void(std::list<Patch> &)>;

static const char *kSurvey = "marsh,1,31\nmarsh,4,NA\nmarsh,7,44\nheath,2,18\nheath,6,25\n"
                             "dune,3,9\ndune,8,16\nwood,5,38\nwood,8,41\n";

static std::multimap<int, std::pair<std::string, double>> readSurvey()
{
    std::multimap<int, std::pair<std::string, double>> rows;
    std::stringstream in(kSurvey);
    std::string site, year, count;
    while (std::getline(in, site, ',') && std::getline(in, year, ',') && std::getline(in, count)) {
        try {
            rows.insert({std::stoi(year), {site, std::stod(count)}});
        } catch (const std::invalid_argument &) {
            // The site was not visited that year.
        }
    }
    return rows;
}

static Process dispersal(double fraction, double range)
{
    return [=](std::list<Patch> &patches) {
        std::map<std::string, double> arrivals;
        for (auto &a : patches) {
            const double leaving = fraction * a.ages[0];
            a.ages[0] -= leaving;
            for (const auto &b : patches)
                if (&a != &b)
                    arrivals[b.name] +=
                        leaving / 3 *
                        std::exp(-std::hypot(a.east - b.east, a.north - b.north) / range);
        }
        for (auto &p : patches)
            p.ages[0] += arrivals[p.name];
    };
}

static double objective(const double *x, int n)
{
    const std::vector<double> theta(x, x + n);
    std::list<Patch> patches = {{"marsh", 0, 0, 1.2, {20, 12, 15}},
                                {"heath", 1.5, 0.4, 0.8, {10, 8, 9}},
                                {"dune", 2.2, 2, 0.6, {4, 3, 5}},
                                {"wood", 0.3, 1.7, 1.1, {18, 14, 11}}};
    std::mt19937_64 rng(7);
    std::lognormal_distribution<double> weather(0.0, 0.15);
    const Process demography = [&](std::list<Patch> &all) {
        for (auto &p : all) {
            const auto [young, sub, adult] = p.ages;
            const double crowding = std::exp(-theta.at(3) * p.total() / p.quality);
            p.ages = {theta[0] * adult * crowding * weather(rng), theta[1] * young,
                      theta[2] * (sub + adult)};
        }
    };
    const std::vector<Process> annualCycle = {demography, dispersal(theta[4], theta[5])};

    const auto survey = readSurvey();
    double nll = 0;
    for (int year = 1; year <= 8; ++year) {
        for (const auto &process : annualCycle)
            process(patches);
        for (auto [it, end] = survey.equal_range(year); it != end; ++it) {
            const auto &obs = it->second;
            auto p = std::find_if(patches.begin(), patches.end(),
                                  [&](auto &q) { return q.name == obs.first; });
            if (p == patches.end())
                throw std::out_of_range("unknown site " + obs.first);
            const double mean = theta[6] * p->total(), k = 10 * theta[6], y = obs.second;
            nll -= std::lgamma(y + k) - std::lgamma(k) - std::lgamma(y + 1) +
                   k * std::log(k / (k + mean)) + y * std::log(mean / (k + mean));
        }
    }
    return nll;
}

void __enzyme_autodiff(void *, ...);

enum { INPUTS = 7 };

static double primal(double *x)
{
    return objective(x, INPUTS);
}

int main()
{
    double x[INPUTS] = {1.6, 0.45, 0.72, 0.012, 0.2, 1.8, 0.55}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)objective, enzyme_dup, x, dx, enzyme_const, (int)INPUTS);
    check_gradient(primal, x, dx, INPUTS);
    return 0;
}
