// A stirred reactor: the yield of a reaction mechanism, from its rate constants. The mechanism is
// parsed from text, states are valarrays, and rate laws use virtual and multiple inheritance.
#include "check.h"

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <valarray>
#include <vector>

void __enzyme_autodiff(void *, ...);

namespace
{

using State = std::valarray<double>;

struct Named {
    std::string label;
    virtual ~Named() = default;
};

struct RateLaw : virtual Named {
    virtual double constant(double temperature, const State &c) const = 0;
};

struct Tunable : virtual Named {
    double factor = 1;
};

struct Arrhenius : RateLaw, Tunable {
    double activation;
    explicit Arrhenius(double activation) : activation(activation)
    {
    }
    double constant(double temperature, const State &) const override
    {
        return factor * std::exp(-activation / temperature);
    }
};

struct Falloff final : Arrhenius {
    using Arrhenius::Arrhenius;
    double constant(double temperature, const State &c) const override
    {
        double pressure = c.sum();
        return Arrhenius::constant(temperature, c) * pressure / (1 + pressure);
    }
};

struct Reaction {
    std::vector<size_t> reactants, products;
    std::shared_ptr<RateLaw> law;
};

Reaction parse(std::string_view text, double activation)
{
    Reaction r;
    auto *side = &r.reactants;
    for (char c : text)
        if (c == '>')
            side = &r.products;
        else if (c >= 'A' && c <= 'D')
            side->push_back(c - 'A');
    if (text.find("(M)") != text.npos)
        r.law = std::make_shared<Falloff>(activation);
    else
        r.law = std::make_shared<Arrhenius>(activation);
    r.law->label = "reaction " + std::string(text);
    return r;
}

std::tuple<State, double> rates(const std::vector<Reaction> &mechanism, const State &c,
                                double temperature)
{
    State change(0.0, c.size());
    double heat = 0;
    for (const Reaction &r : mechanism) {
        double rate = r.law->constant(temperature, c);
        for (size_t i : r.reactants)
            rate *= c[i];
        for (size_t i : r.reactants)
            change[i] -= rate;
        for (size_t i : r.products)
            change[i] += rate;
        heat += rate * (double(r.reactants.size()) - 0.8 * r.products.size());
    }
    return {change, heat};
}

double yield(double *x)
{
    std::vector<Reaction> mechanism;
    const double *activation = x;
    for (auto text : {"A + B > C", "C (M) > A + B", "C + C > D"})
        mechanism.push_back(parse(text, *activation++));
    for (Reaction &r : mechanism)
        if (auto tunable = std::dynamic_pointer_cast<Tunable>(r.law);
            tunable && r.reactants.size() > 1)
            tunable->factor = x[3];

    const State feed = {1, x[4], 0, 0};
    State c = feed;
    double temperature = x[5], h = 0.1;
    for (int step = 0; step < 8; step++) {
        auto [slope, heat] = rates(mechanism, c, temperature);
        State middle = c + h / 2 * slope;
        std::tie(slope, heat) = rates(mechanism, middle, temperature + h / 2 * heat);
        c += h * (slope + 0.2 * (feed - c));
        c[c < 0.0] = 0.0;
        temperature += h * heat;
    }
    State products = c[std::slice(2, 2, 1)];
    return std::sqrt(products).sum() + c.cshift(1).max() + 0.1 * temperature;
}

} // namespace

int main()
{
    double x[] = {0.9, 1.6, 1.2, 3, 0.8, 1.1}, dx[6] = {};
    __enzyme_autodiff((void *)yield, enzyme_dup, x, dx);
    check_gradient(yield, x, dx, 6);
}
