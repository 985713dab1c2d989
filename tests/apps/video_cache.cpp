// What viewers experience on a streaming service: an adaptive player fetches segments through a
// cache that evicts the least recently used, and statistics are gathered by scoped timers.
// FLAGS: -std=c++20
#include "both_modes.h"

#include <algorithm>
#include <array>
#include <iostream>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <shared_mutex>
#include <sstream>
#include <string>
#include <unordered_map>

template <class Key, class Value> class Cache
{
  public:
    explicit Cache(size_t room) : room_(room)
    {
    }

    std::optional<Value> find(const Key &key)
    {
        std::unique_lock lock(guard_);
        auto found = index_.find(key);
        if (found == index_.end())
            return {};
        order_.splice(order_.begin(), order_, found->second);
        return found->second->second;
    }

    void insert(Key key, Value value)
    {
        std::unique_lock lock(guard_);
        order_.emplace_front(key, std::move(value));
        index_.insert_or_assign(std::move(key), order_.begin());
        if (order_.size() > room_) {
            index_.erase(order_.back().first);
            order_.pop_back();
        }
    }

  private:
    size_t room_;
    std::shared_mutex guard_;
    std::list<std::pair<Key, Value>> order_;
    std::unordered_map<Key, typename decltype(order_)::iterator> index_;
};

struct Segment {
    double megabits, quality;
    std::string codec;
};

class Statistics
{
  public:
    static Statistics &instance()
    {
        static Statistics only;
        return only;
    }
    void reset()
    {
        series_.clear();
    }
    void record(const std::string &name, double value)
    {
        auto &[count, mean, squares] = series_[name];
        const double change = value - mean;
        mean += change / ++count;
        squares += change * (value - mean);
    }
    double mean(const std::string &name) const
    {
        return std::get<1>(series_.at(name));
    }
    double deviation(const std::string &name) const
    {
        const auto &[count, mean, squares] = series_.at(name);
        return std::sqrt(squares / count);
    }

  private:
    std::map<std::string, std::tuple<int, double, double>> series_;
};

class Timer
{
  public:
    Timer(std::string name, const double &clock)
        : name_(std::move(name)), clock_(clock), began_(clock)
    {
    }
    ~Timer()
    {
        Statistics::instance().record(name_, elapsed());
    }
    double elapsed() const
    {
        return clock_ - began_;
    }

  private:
    std::string name_;
    const double &clock_;
    double began_;
};

static double experience(double *p)
{
    const std::array ladder{p[0], 2.2 * p[0], 5 * p[0]};
    Cache<std::string, Segment> cache(6);
    Statistics &statistics = Statistics::instance();
    statistics.reset();
    std::default_random_engine random(5);
    std::uniform_real_distribution<> bandwidth(p[1], 3 * p[1]);
    std::geometric_distribution<> title(0.6);
    for (int viewer = 0; viewer < 5; viewer++) {
        double clock = 0, buffer = 1, estimate = p[1];
        const int film = title(random);
        for (int part = 0; part < 4; part++) {
            const auto rung =
                std::lower_bound(ladder.begin() + 1, ladder.end(), 0.8 * estimate) - 1;
            std::ostringstream path;
            path << "/films/" << film << "/rung" << rung - ladder.begin() << "/part" << part
                 << ".m4s";
            const Timer timer("fetch", clock);
            auto segment = cache.find(path.str());
            if (!segment) {
                clock += p[2];
                cache.insert(path.str(),
                             segment.emplace(2 * *rung, std::log1p(p[3] * *rung), "av1"));
            }
            clock += segment->megabits / bandwidth(random);
            estimate += p[4] * (segment->megabits / timer.elapsed() - estimate);
            statistics.record("stall", std::max(0.0, timer.elapsed() - buffer));
            statistics.record("quality", segment->quality);
            buffer = std::clamp(buffer - timer.elapsed(), 0.0, 8.0) + 2;
        }
    }
    std::cerr << "a fetch takes " << statistics.mean("fetch") << " s\n";
    return statistics.mean("quality") - statistics.deviation("quality") -
           4 * statistics.mean("stall");
}

int main()
{
    double x[] = {1.1, 2.1, 0.4, 2.5, 0.6};
    CHECK_BOTH_MODES(experience, x, 5);
}
