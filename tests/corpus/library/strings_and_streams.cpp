// Strings, streams, clocks, hashing and casts from libstdc++, on objects that hold active data.
#include "cases.h"

#include <chrono>
#include <iomanip>
#include <memory>
#include <mutex>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

struct Part {
    std::string name;
    double mass;
};

CASE(named_parts)
{
    std::vector<Part> parts;
    for (int i = 0; i < count; i++)
        parts.push_back({"part " + std::string(2 * i, 'x') + std::to_string(i % 3), x[i]});
    std::swap(parts[1], parts[12]);
    std::unordered_map<std::string, double> totals;
    for (Part part : parts)
        totals[part.name.substr(part.name.size() - 1)] += sin(part.mass * part.name.size());
    return totals["0"] * totals.at("1") + totals["2"];
}

CASE(parsed_and_printed)
{
    std::istringstream input("scale 2.5 3\nrest of it");
    Part part{"", x[0]};
    int times;
    double before = part.mass * x[1];
    input >> part.name >> part.mass >> times;
    std::getline(input >> std::ws, part.name);
    std::ostringstream output;
    output << std::fixed << std::setprecision(2) << x[2] << ' ' << part.name << std::endl;
    return before * part.mass * times + x[2] * output.str().size() * std::stod("0.5");
}

struct Shape {
    virtual ~Shape() = default;
};

struct Disc : Shape {
    double radius;
    std::mutex lock;
    std::chrono::steady_clock::time_point made = std::chrono::steady_clock::now();
};

CASE(cast_and_locked)
{
    std::shared_ptr<Shape> shape = std::make_shared<Disc>();
    Disc &disc = dynamic_cast<Disc &>(*shape);
    std::lock_guard<std::mutex> guard(disc.lock);
    std::mt19937 engine(count);
    disc.radius = std::normal_distribution<double>(x[0], x[1])(engine);
    return std::dynamic_pointer_cast<Disc>(shape)->radius * disc.radius;
}

static double checked_root(double value)
{
    if (value < 1)
        throw std::domain_error("below " + std::to_string(value));
    return sqrt(value - 0.9);
}

CASE(caught)
{
    double sum = 0;
    for (int i = 0; i < count; i++) {
        try {
            sum += checked_root(x[i]);
        } catch (const std::exception &error) {
            sum += x[i] * strlen(error.what());
        }
    }
    return sum;
}
