// Regularised logistic loss of a matrix factorisation over a list of users' ratings.
#include "bench.h"

#include <cmath>
#include <numeric>
#include <vector>

struct Rating {
    int user, item;
    float liked;
};

struct Dataset {
    int users, items, rank;
    std::vector<Rating> ratings;
};

static Dataset history;

static double loss(const double *factors, const Dataset *data)
{
    const int rank = data->rank;
    double total = 0;
    for (const Rating &r : data->ratings) {
        const double *taste = factors + r.user * rank,
                     *traits = factors + (data->users + r.item) * rank;
        double score = std::inner_product(taste, taste + rank, traits, 0.0);
        total += std::log(1 + std::exp(score)) - r.liked * score;
    }
    const double *end = factors + (data->users + data->items) * rank;
    return total + 0.05 * std::inner_product(factors, end, factors, 0.0);
}

size_t bench_setup(int large)
{
    history = large ? Dataset{4000, 1000, 32, {}} : Dataset{50, 20, 8, {}};
    for (int user = 0; user < history.users; user++)
        for (int k = 0; k < 30; k++)
            history.ratings.push_back(
                {user, int(bench_random(0, history.items)), float(bench_random(0, 1) < 0.4)});
    return (history.users + history.items) * history.rank;
}

void bench_input(double *x)
{
    for (int i = 0; i < (history.users + history.items) * history.rank; i++)
        x[i] = bench_random(-0.5, 0.5);
}

double bench_primal(const double *x)
{
    return loss(x, &history);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(loss, enzyme_dup, x, dx, enzyme_const, &history);
}
