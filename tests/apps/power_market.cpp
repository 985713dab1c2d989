// A day of an electricity market: the cost to consumers, from fuel prices and the weather. Plants
// bid into a multimap, listeners are told of each trade, and a shortage is an exception.
#include "check.h"

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

void __enzyme_autodiff(void *, ...);

namespace
{

struct Thermal {
    double fuel, efficiency, capacity;
};
struct Wind {
    std::vector<float> profile;
    double scale;
};
struct Storage {
    std::shared_ptr<double> level;
    double value;
};
using Plant = std::variant<Thermal, Wind, Storage>;

template <class... F> struct Overloaded : F... {
    using F::operator()...;
};
template <class... F> Overloaded(F...) -> Overloaded<F...>;

struct Offer {
    std::string seller;
    double quantity;
    std::function<void(double)> accepted;
};

struct Shortage : std::runtime_error {
    double missing;
    explicit Shortage(double missing) : std::runtime_error("demand is not met"), missing(missing)
    {
    }
};

class Exchange
{
  public:
    using Listener = std::function<void(const std::string &, double, double)>;

    void subscribe(Listener listener)
    {
        listeners.push_back(std::move(listener));
    }
    void offer(double price, Offer offer)
    {
        book.emplace(price, std::move(offer));
    }

    double clear(double demand)
    {
        auto offers = std::move(book);
        book.clear();
        for (auto &[price, offer] : offers) {
            double taken = std::min(demand, offer.quantity);
            if (offer.accepted)
                offer.accepted(taken);
            for (auto &listener : listeners)
                listener(offer.seller, price, taken);
            if (demand <= offer.quantity)
                return price * (1 + 0.1 * taken / offer.quantity);
            demand -= taken;
        }
        throw Shortage(demand);
    }

  private:
    std::multimap<double, Offer> book;
    std::list<Listener> listeners;
};

void bid(Exchange &exchange, const std::string &name, const Plant &plant, int hour)
{
    std::visit(Overloaded{[&](const Thermal &t) {
                              for (int block = 0; block < 2; block++)
                                  exchange.offer(t.fuel / (t.efficiency - 0.04 * block),
                                                 {name, t.capacity / 2, nullptr});
                          },
                          [&](const Wind &w) {
                              exchange.offer(0.5,
                                             {name, w.scale * w.profile.at(hour % 3), nullptr});
                          },
                          [&](const Storage &s) {
                              exchange.offer(s.value / (0.2 + *s.level),
                                             {name, *s.level / 2,
                                              [level = s.level](double sold) { *level -= sold; }});
                          }},
               plant);
}

double consumer_cost(double *x)
{
    std::map<std::string, Plant> plants;
    plants["combined cycle gas turbine"] = Thermal{x[0], 0.55, 3};
    plants["coal"] = Thermal{x[1], 0.38, x[2]};
    plants["offshore"] = Wind{{0.8f, 0.3f, 0.55f}, x[3]};
    plants["reservoir"] = Storage{std::make_shared<double>(x[4]), 9};

    Exchange exchange;
    std::map<std::string, double> revenue;
    exchange.subscribe([&](const std::string &seller, double price, double quantity) {
        revenue[seller] += price * quantity;
    });
    double cost = 0;
    for (int hour = 0; hour < 6; hour++) {
        double demand = x[5] * (1 + 0.5 * std::sin(0.9 * hour));
        for (const auto &[name, plant] : plants)
            bid(exchange, name, plant, hour);
        try {
            cost += demand * exchange.clear(demand);
        } catch (const Shortage &shortage) {
            cost += 20 * demand + 50 * shortage.missing;
        }
    }
    return cost + 0.3 * revenue.at("coal");
}

} // namespace

int main()
{
    double x[] = {3.1, 1.7, 2.2, 2.6, 1.9, 5.3}, dx[6] = {};
    __enzyme_autodiff((void *)consumer_cost, enzyme_dup, x, dx);
    check_gradient(consumer_cost, x, dx, 6);
}
