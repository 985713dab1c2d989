// Less common corners of the standard library, with active data in and around them.
// FLAGS: -std=c++20
#include "cases.h"

#include <algorithm>
#include <any>
#include <complex>
#include <deque>
#include <forward_list>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <sstream>
#include <valarray>
#include <variant>

CASE(queues)
{
    std::deque<double> window;
    std::priority_queue<double> largest;
    std::forward_list<double> history;
    for (int i = 0; i < 10 * count; i++) {
        window.push_back(x[i % N] * (1 + i / 7.0));
        if (i % 3 == 2) {
            largest.push(window.front());
            history.push_front(window.front());
            window.pop_front();
        }
    }
    largest.pop();
    history.sort();
    return largest.top() * history.front() +
           std::accumulate(window.begin(), window.end(), 0.0) / 99;
}

CASE(value_arrays)
{
    std::valarray<double> v(x, count), shifted = v.cshift(3);
    v[std::slice(1, 4, 3)] *= std::valarray<double>(x + 2, 4);
    v[v > 1.2] = 0.5;
    return (std::exp(v) * shifted).sum() + v.max();
}

CASE(alternatives)
{
    std::vector<std::variant<int, double, std::string>> items = {3, x[0], "words", x[1] * x[2]};
    std::optional<double> last;
    std::any boxed = x[3];
    double sum = 0;
    for (const auto &item : items)
        if (const double *value = std::get_if<double>(&item))
            sum += *(last = *value);
        else
            sum *= item.index() ? std::get<std::string>(item).size() : std::get<int>(item);
    return sum * last.value() * std::any_cast<double>(boxed);
}

CASE(complex_numbers)
{
    std::complex<double> z(x[0], x[1]), w = std::polar(x[2], x[3]);
    return std::abs(std::pow(z, w) + std::sqrt(z) / std::tanh(w)) +
           std::arg(std::pow(z, 3) * std::acos(w));
}

CASE(algorithms)
{
    std::vector<double> v(x, x + count);
    std::mt19937_64 engine(7);
    std::shuffle(v.begin(), v.end(), engine);
    std::stable_sort(v.begin(), v.begin() + 9, std::greater<>());
    std::rotate(v.begin(), v.begin() + 5, v.end());
    std::nth_element(v.begin(), v.begin() + 3, v.end());
    std::inclusive_scan(v.begin(), v.end(), v.begin());
    return weigh(v.data(), v.size()) + std::lerp(x[0], x[1], x[2]) + std::hypot(x[3], x[4], x[5]) +
           std::exponential_distribution<>(x[6])(engine);
}

CASE(settings_by_name)
{
    std::map<std::string, std::function<double(double)>> table;
    table["a rather long name for scaling"] = [&](double t) { return t * x[0]; };
    table["shift"] = [by = x[1]](double t) { return t + by; };
    std::stringstream script;
    script << "shift,a rather long name for scaling,shift";
    std::ofstream log("/dev/null");
    double value = x[2];
    for (std::string word; std::getline(script, word, ',');)
        log << word << ' ' << (value = table.at(word)(value)) << '\n';
    return value;
}

struct Early {
    double value;
};

CASE(thrown_value)
{
    try {
        if (count)
            throw Early{x[0] * x[1]};
    } catch (const Early &early) {
        return sin(early.value) + x[2];
    }
    return 0;
}
