// A market maker's profit in a simulated exchange, from its quoting parameters.
// FLAGS: -std=c++20
#include "both_modes.h"

#include <deque>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory_resource>
#include <optional>
#include <random>
#include <span>
#include <sstream>
#include <unordered_map>
#include <variant>

enum class Side { buy, sell };

struct Order {
    std::string owner;
    Side side;
    double price, size;
};

struct Cancel {
    std::string owner;
};

struct Trade {
    std::string buyer, seller;
    double price, size;
};

using Message = std::variant<Order, Cancel>;

template <class... Handlers> struct Overloaded : Handlers... {
    using Handlers::operator()...;
};
template <class... Handlers> Overloaded(Handlers...) -> Overloaded<Handlers...>;

class Exchange
{
  public:
    void subscribe(std::function<void(const Trade &)> listener)
    {
        listeners_.push_back(std::move(listener));
    }

    void submit(Message message)
    {
        std::visit(Overloaded{[&](Order &order) { match(order); },
                              [&](Cancel &cancel) {
                                  auto owned = [&](auto &e) {
                                      return e.second.owner == cancel.owner;
                                  };
                                  std::erase_if(bids_, owned);
                                  std::erase_if(asks_, owned);
                              }},
                   message);
    }

    std::optional<double> middle() const
    {
        if (bids_.empty() || asks_.empty())
            return std::nullopt;
        return std::midpoint(bids_.begin()->second.price, asks_.begin()->second.price);
    }

  private:
    void match(Order &order)
    {
        if (order.size <= 0)
            throw std::invalid_argument("empty order from " + order.owner);
        const bool buys = order.side == Side::buy;
        const double key = buys ? -order.price : order.price;
        auto &opposite = buys ? asks_ : bids_;
        while (order.size > 1e-9 && !opposite.empty() && opposite.begin()->first + key <= 0) {
            Order &resting = opposite.begin()->second;
            Trade trade{order.owner, resting.owner, resting.price,
                        std::min(order.size, resting.size)};
            if (!buys)
                std::swap(trade.buyer, trade.seller);
            order.size -= trade.size;
            if ((resting.size -= trade.size) < 1e-9)
                opposite.erase(opposite.begin());
            for (const auto &listener : listeners_)
                listener(trade);
        }
        if (order.size > 1e-9)
            (buys ? bids_ : asks_).emplace(key, std::move(order));
    }

    std::pmr::unsynchronized_pool_resource pool_;
    std::pmr::multimap<double, Order> bids_{&pool_}, asks_{&pool_};
    std::vector<std::function<void(const Trade &)>> listeners_;
};

struct Account {
    double cash = 0, stock = 0;
};

static double profit(double *x)
{
    const std::span<const double, 5> p(x, 5);
    Exchange exchange;
    std::unordered_map<std::string, Account> accounts;
    std::deque<double> recent{10};
    std::ostringstream tape;
    exchange.subscribe([&](const Trade &t) {
        accounts[t.buyer].cash -= t.price * t.size, accounts[t.buyer].stock += t.size;
        accounts[t.seller].cash += t.price * t.size, accounts[t.seller].stock -= t.size;
    });
    exchange.subscribe([&](const Trade &t) {
        tape << std::fixed << std::setprecision(2) << t.size << '@' << t.price << ' ';
        recent.push_back(t.price);
        if (recent.size() > 4)
            recent.pop_front();
    });
    std::mt19937 random(7);
    std::normal_distribution<> noise(0, p[4]);
    std::bernoulli_distribution coin;
    int rejected = 0;
    for (int tick = 0; tick < 24; tick++) {
        double fair = std::reduce(recent.begin(), recent.end()) / recent.size();
        fair = std::lerp(fair, exchange.middle().value_or(fair), p[3]) -
               p[2] * accounts["maker"].stock;
        exchange.submit(Cancel{"maker"});
        exchange.submit(Order{"maker", Side::buy, fair - p[0], p[1]});
        exchange.submit(Order{"maker", Side::sell, fair + p[0], p[1]});
        try {
            exchange.submit(Order{"retail customer number " + std::to_string(tick % 5),
                                  coin(random) ? Side::buy : Side::sell, 10 + noise(random),
                                  0.4 + noise(random)});
        } catch (const std::invalid_argument &error) {
            std::cerr << ++rejected << ": " << error.what() << '\n';
        }
    }
    std::cout << tape.str() << '\n';
    const auto [cash, stock] = accounts.at("maker");
    return cash + 10 * stock - 0.1 * stock * stock;
}

int main()
{
    double x[] = {0.07, 0.83, 0.031, 0.35, 0.41};
    CHECK_BOTH_MODES(profit, x, 5);
}
