// Cox's partial log-likelihood of censored survival times, with a ridge, from the coefficients.
#include "bench.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

struct Patient {
    std::vector<double> covariates;
    double time;
    bool died;
};

static std::vector<Patient> trial;

// The cohort is sorted by falling time, so those at risk at each death are a prefix of it.
static double partial_likelihood(const std::vector<double> &beta,
                                 const std::vector<Patient> &cohort)
{
    std::vector<double> score;
    score.reserve(cohort.size());
    for (const Patient &patient : cohort)
        score.push_back(
            std::inner_product(beta.begin(), beta.end(), patient.covariates.begin(), 0.0));
    double at_risk = 0, total = 0;
    for (size_t i = 0; i < cohort.size(); i++) {
        at_risk += std::exp(score[i]);
        if (cohort[i].died)
            total += score[i] - std::log(at_risk);
    }
    for (double b : beta)
        total -= 0.05 * b * b;
    return total;
}

static double objective(const double *x, const std::vector<Patient> *cohort)
{
    std::vector<double> beta(x, x + cohort->front().covariates.size());
    return partial_likelihood(beta, *cohort);
}

size_t bench_setup(int large)
{
    size_t covariates = large ? 40 : 10;
    trial.resize(large ? 50000 : 500);
    for (Patient &patient : trial) {
        patient.time = bench_random(0, 10);
        patient.died = bench_random(0, 1) < 0.6;
    }
    std::sort(trial.begin(), trial.end(), [](auto &a, auto &b) { return a.time > b.time; });
    for (Patient &patient : trial)
        std::generate_n(std::back_inserter(patient.covariates), covariates,
                        [] { return bench_random(-1, 1); });
    return covariates;
}

void bench_input(double *x)
{
    for (size_t i = 0; i < trial.front().covariates.size(); i++)
        x[i] = bench_random(-0.5, 0.5);
}

double bench_primal(const double *x)
{
    return objective(x, &trial);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(objective, enzyme_dup, x, dx, enzyme_const, &trial);
}
